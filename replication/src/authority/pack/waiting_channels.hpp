#pragma once

#include "authority/util/channel_set.hpp"
#include "wire/bunch_codec.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sheaf::detail {

/// Channels that wait with something to send, and the order in which they get their turn.
class WaitingChannels {
public:
    WaitingChannels() { ranges_.reserve(64); }

    /// `now` counts the connection's sends.
    void add(ChannelSlot channel, ChannelId id, float priority, std::uint32_t now);
    bool empty() const { return size_ == 0; }
    std::size_t size() const { return size_; }

    /// Whether that many bunches of the usual size would fit.
    bool is_likely_to_fit(std::size_t count, std::size_t allowance_bits) const {
        return static_cast<double>(count) * usual_bits_ <= static_cast<double>(allowance_bits);
    }
    void note_sent(std::size_t bunches, std::size_t bits);

    /// If all are likely to fit, they go by id, which makes the shortest headers. Otherwise they go in order of
    /// priority × waiting time, so that none starves.
    void start_turns(std::size_t allowance_bits, std::uint32_t now);
    ChannelSlot peek() const { return ranges_[next_].first; }
    void pop();
    /// The channel whose turn it is has more to send. Its waiting time starts again.
    void restart_wait(std::uint32_t now);
    void end_turns();

    /// The best `ChannelSequence` order for the turns that come next.
    unsigned channel_order() const;

private:
    /// Consecutive slots and ids with the same priority and start. A first view is a few long ranges, so a join takes
    /// little memory.
    struct Range {
        ChannelSlot first = 0;
        ChannelId first_id = 0;
        std::uint32_t count = 0;
        std::uint32_t since = 0;
        float priority = 1;
    };

    std::vector<Range> ranges_;
    std::size_t next_ = 0;
    std::size_t size_ = 0;
    double usual_bits_ = 128;
    bool has_backlog_ = false;
};

}  // namespace sheaf::detail
