#pragma once

#include "authority/util/channel_set.hpp"

#include <sheaf/core/detail/delay_schedule.hpp>
#include <sheaf/core/detail/function_ref.hpp>

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// One client's channels whose actors are, or were, far enough away for a lower update rate.
class ChannelRates {
public:
    struct Rate {
        std::size_t band = 0;
        std::uint32_t ticks_between = 1;
        DelaySchedule delay{};
        std::uint64_t next_send = 0;
        bool is_held = false;
    };

    /// Null for a channel that has always had the full rate.
    [[nodiscard]] const Rate* find(ChannelSlot channel) const {
        const auto found = rates_.empty() ? rates_.end() : rates_.find(channel);
        return found != rates_.end() ? &found->second : nullptr;
    }
    Rate& operator[](ChannelSlot channel) { return rates_[channel]; }
    void erase(ChannelSlot channel) {
        if (!rates_.empty()) rates_.erase(channel);
    }

    /// Whether the channel's changes may have to wait, so that it cannot use the shared baseline.
    [[nodiscard]] bool is_slow(ChannelSlot channel) const {
        const Rate* rate = find(channel);
        return rate != nullptr && (rate->ticks_between > 1 || rate->is_held);
    }
    /// For a slow channel with something new.
    void hold(ChannelSlot channel);
    [[nodiscard]] bool holds_any() const { return !held_.empty(); }
    /// It may also list channels that have been freed since the last send.
    [[nodiscard]] const std::vector<ChannelSlot>& held() const { return held_; }
    /// Once a send. Tells of each held channel whether its turn has come.
    void release_due(std::uint64_t tick, FunctionRef<void(ChannelSlot, bool is_due)> report);

private:
    std::unordered_map<ChannelSlot, Rate> rates_;
    std::vector<ChannelSlot> held_;
    std::uint64_t sends_ = 0;  ///< Unlike the tick, it goes on while the game is paused.
};

}  // namespace sheaf::detail
