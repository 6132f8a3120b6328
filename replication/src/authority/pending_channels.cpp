#include "authority/pending_channels.hpp"

#include <algorithm>

namespace sheaf::detail {

void PendingChannels::start_turns(std::size_t allowance_bits, std::uint32_t now) {
    const auto likely_to_fit = static_cast<std::size_t>(static_cast<double>(allowance_bits) / usual_bits_);
    if (!has_backlog_ && entries_.size() <= likely_to_fit) {
        std::ranges::sort(entries_, {}, &Entry::slot);
        return;
    }
    const auto goes_first = [now](const Entry& a, const Entry& b) {
        const float urgency_a = a.priority * static_cast<float>(now - a.since + 1);
        const float urgency_b = b.priority * static_cast<float>(now - b.since + 1);
        return urgency_a != urgency_b ? urgency_a > urgency_b : a.slot < b.slot;
    };
    // The rest of a long backlog will not go now, so its order does not matter.
    const auto end = entries_.begin() + static_cast<std::ptrdiff_t>(std::min(entries_.size(), 2 * likely_to_fit + 16));
    std::nth_element(entries_.begin(), end, entries_.end(), goes_first);
    std::sort(entries_.begin(), end, goes_first);
}

void PendingChannels::pop(std::size_t bits_sent) {
    ++next_;
    if (bits_sent > 0) usual_bits_ += (static_cast<double>(bits_sent) - usual_bits_) / 32;
}

void PendingChannels::end_turns() {
    entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(next_));
    next_ = 0;
    has_backlog_ = !entries_.empty();
}

}  // namespace sheaf::detail
