#include "authority/interest/channel_rates.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {

void ChannelRates::hold(ChannelSlot channel) {
    if (!std::exchange(rates_.at(channel).is_held, true)) held_.push_back(channel);
}

void ChannelRates::release_due(std::uint64_t tick, FunctionRef<void(ChannelSlot, bool)> report) {
    ++sends_;
    std::erase_if(held_, [&](ChannelSlot channel) {
        const auto found = rates_.find(channel);
        if (found == rates_.end() || !found->second.is_held) return true;
        Rate& rate = found->second;
        const bool is_due = sends_ >= rate.next_send;
        if (is_due) {
            // The rate falls only as fast as the client's delay grows, so that it always has two updates to draw
            // between.
            const auto bridged = 1 + static_cast<std::uint32_t>(rate.delay.at(static_cast<double>(tick)) / 2);
            rate.next_send = sends_ + std::min(rate.ticks_between, bridged);
            rate.is_held = false;
        }
        report(channel, is_due);
        return is_due;
    });
}

}  // namespace sheaf::detail
