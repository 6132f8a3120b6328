#pragma once

#include "authority/util/channel_set.hpp"

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// The recent ticks in which one client did not get an interpolated actor's update as all others did. Lag compensation
/// needs them, since the client has drawn a straight line across each gap. A channel that keeps up has no entry.
class UpdateLog {
public:
    /// `tick` is the number that clients give the state that is about to be sent.
    void start_send(std::uint64_t tick) { tick_ = tick; }
    [[nodiscard]] std::uint64_t tick() const { return tick_; }

    /// The channel's update waits, from now until `note_sent`.
    void note_withheld(ChannelSlot channel);
    /// `is_extra` is for an actor with a capped update rate, which other clients may not get in this tick.
    void note_sent(ChannelSlot channel, bool is_extra) {
        if (is_extra || !entries_.empty()) end_wait(channel, is_extra);
    }
    void note_lost(ChannelSlot channel, std::uint64_t tick);
    void erase(ChannelSlot channel) {
        if (!entries_.empty()) entries_.erase(channel);
    }

    [[nodiscard]] bool has_entry(ChannelSlot channel) const { return entries_.contains(channel); }
    /// Whether the client got an update in that tick. Nothing if it fared as all others did. There must be an entry.
    [[nodiscard]] std::optional<bool> has_reached(ChannelSlot channel, std::uint64_t tick) const;

private:
    struct Span {
        std::uint64_t first = 0;
        std::uint32_t ticks = 0;
        bool has_reached = false;
    };
    struct Entry {
        std::optional<std::uint64_t> withheld_since;
        std::vector<Span> spans;  ///< A later one overrides an earlier one.

        void add(const Span& span);
    };

    void end_wait(ChannelSlot channel, bool is_extra);

    std::unordered_map<ChannelSlot, Entry> entries_;
    std::uint64_t tick_ = 0;
};

}  // namespace sheaf::detail
