#include "authority/pack/waiting_channels.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace sheaf::detail {

void WaitingChannels::add(ChannelSlot channel, ChannelId id, float priority, std::uint32_t now) {
    ++size_;
    Range* const last = ranges_.size() > next_ ? &ranges_.back() : nullptr;
    if (last != nullptr && last->first + last->count == channel && last->first_id + last->count == id &&
        last->since == now && last->priority == priority)
        ++last->count;
    else
        ranges_.push_back({channel, id, 1, now, priority});
}

void WaitingChannels::note_sent(std::size_t bunches, std::size_t bits) {
    constexpr double bunches_remembered = 32;
    usual_bits_ = (usual_bits_ * bunches_remembered + static_cast<double>(bits)) /
                  (bunches_remembered + static_cast<double>(bunches));
}

void WaitingChannels::start_turns(std::size_t allowance_bits, std::uint32_t now) {
    // A slot that was freed and used again may wait under an id that another has now.
    const auto goes_by_id = [](const Range& range) { return std::pair(range.first_id, range.first); };
    if (!has_backlog_ && is_likely_to_fit(size_, allowance_bits)) {
        std::ranges::sort(ranges_, {}, goes_by_id);
        return;
    }
    const auto goes_first = [&](const Range& a, const Range& b) {
        const float urgency_a = a.priority * static_cast<float>(now - a.since + 1);
        const float urgency_b = b.priority * static_cast<float>(now - b.since + 1);
        return urgency_a != urgency_b ? urgency_a > urgency_b : goes_by_id(a) < goes_by_id(b);
    };
    // The rest of a long backlog will not go now, so its order does not matter.
    const auto likely_to_fit = static_cast<std::size_t>(static_cast<double>(allowance_bits) / usual_bits_);
    const auto end = ranges_.begin() + static_cast<std::ptrdiff_t>(std::min(ranges_.size(), 2 * likely_to_fit + 16));
    std::nth_element(ranges_.begin(), end, ranges_.end(), goes_first);
    std::sort(ranges_.begin(), end, goes_first);
}

unsigned WaitingChannels::channel_order() const {
    constexpr std::size_t sampled_ranges = 32;
    std::size_t width_sum = 0;
    std::size_t count = 0;
    for (std::size_t index = next_; index < std::min(ranges_.size(), next_ + sampled_ranges); ++index) {
        const Range& range = ranges_[index];
        const bool is_step = index > next_ && range.first_id > ranges_[index - 1].first_id;
        width_sum +=
            range.count - 1 +
            (is_step ? std::bit_width(range.first_id - ranges_[index - 1].first_id - ranges_[index - 1].count + 1) : 1);
        count += range.count;
    }
    return ChannelSequence::order_for(width_sum, count);
}

void WaitingChannels::pop() {
    --size_;
    ++ranges_[next_].first;
    ++ranges_[next_].first_id;
    if (--ranges_[next_].count == 0) ++next_;
}

void WaitingChannels::restart_wait(std::uint32_t now) {
    const Range range = ranges_[next_];
    if (range.since == now) return;
    ranges_[next_] = {range.first, range.first_id, 1, now, range.priority};
    if (range.count == 1) return;
    const Range rest{range.first + 1, range.first_id + 1, range.count - 1, range.since, range.priority};
    ranges_.insert(ranges_.begin() + static_cast<std::ptrdiff_t>(next_ + 1), rest);
}

void WaitingChannels::end_turns() {
    ranges_.erase(ranges_.begin(), ranges_.begin() + static_cast<std::ptrdiff_t>(next_));
    next_ = 0;
    has_backlog_ = !ranges_.empty();
}

}  // namespace sheaf::detail
