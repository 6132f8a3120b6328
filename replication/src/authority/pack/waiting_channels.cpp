#include "authority/pack/waiting_channels.hpp"

#include <algorithm>

namespace sheaf::detail {

void WaitingChannels::add(ChannelId channel, float priority, std::uint32_t now) {
    ++size_;
    Run* const last = runs_.size() > next_ ? &runs_.back() : nullptr;
    if (last != nullptr && last->first + last->count == channel && last->since == now && last->priority == priority)
        ++last->count;
    else
        runs_.push_back({channel, 1, now, priority});
}

void WaitingChannels::note_sent(std::size_t bunches, std::size_t bits) {
    constexpr double bunches_remembered = 32;
    usual_bits_ = (usual_bits_ * bunches_remembered + static_cast<double>(bits)) /
                  (bunches_remembered + static_cast<double>(bunches));
}

void WaitingChannels::start_turns(std::size_t allowance_bits, std::uint32_t now) {
    if (!has_backlog_ && is_likely_to_fit(size_, allowance_bits)) {
        std::ranges::sort(runs_, {}, &Run::first);
        return;
    }
    const auto goes_first = [now](const Run& a, const Run& b) {
        const float urgency_a = a.priority * static_cast<float>(now - a.since + 1);
        const float urgency_b = b.priority * static_cast<float>(now - b.since + 1);
        return urgency_a != urgency_b ? urgency_a > urgency_b : a.first < b.first;
    };
    // The rest of a long backlog will not go now, so its order does not matter.
    const auto likely_to_fit = static_cast<std::size_t>(static_cast<double>(allowance_bits) / usual_bits_);
    const auto end = runs_.begin() + static_cast<std::ptrdiff_t>(std::min(runs_.size(), 2 * likely_to_fit + 16));
    std::nth_element(runs_.begin(), end, runs_.end(), goes_first);
    std::sort(runs_.begin(), end, goes_first);
}

void WaitingChannels::pop() {
    --size_;
    ++runs_[next_].first;
    if (--runs_[next_].count == 0) ++next_;
}

void WaitingChannels::restart_wait(std::uint32_t now) {
    const Run run = runs_[next_];
    if (run.since == now) return;
    runs_[next_] = {run.first, 1, now, run.priority};
    if (run.count == 1) return;
    const Run rest{run.first + 1, run.count - 1, run.since, run.priority};
    runs_.insert(runs_.begin() + static_cast<std::ptrdiff_t>(next_ + 1), rest);
}

void WaitingChannels::end_turns() {
    runs_.erase(runs_.begin(), runs_.begin() + static_cast<std::ptrdiff_t>(next_));
    next_ = 0;
    has_backlog_ = !runs_.empty();
}

}  // namespace sheaf::detail
