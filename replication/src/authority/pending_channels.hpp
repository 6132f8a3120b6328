#pragma once

#include "wire/bunch_codec.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sheaf::detail {

/// Channels that have something to send, and the order in which they get their turn.
class PendingChannels {
public:
    /// `now` counts the connection's sends.
    void add(Slot slot, float priority, std::uint32_t now) { entries_.push_back({slot, now, priority}); }
    bool empty() const { return next_ == entries_.size(); }
    std::size_t size() const { return entries_.size() - next_; }

    /// If all are likely to fit they go by slot, which makes the shortest headers. Otherwise those come first whose
    /// priority times waiting time is highest, so that every one comes first in the end.
    void start_turns(std::size_t allowance_bits, std::uint32_t now);
    Slot peek() const { return entries_[next_].slot; }
    void pop(std::size_t bits_sent);
    /// The channel in turn has more to send, and starts waiting anew.
    void restart_wait(std::uint32_t now) { entries_[next_].since = now; }
    void end_turns();

private:
    struct Entry {
        Slot slot = 0;
        std::uint32_t since = 0;
        float priority = 1;
    };

    std::vector<Entry> entries_;
    std::size_t next_ = 0;
    double usual_bits_ = 128;
    bool has_backlog_ = false;
};

}  // namespace sheaf::detail
