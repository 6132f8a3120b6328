#pragma once

#include "authority/encode/content_encoder.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace sheaf::detail {

/// One tick's shared bunches for one baseline and one audience, by rising channel id.
class BunchList {
public:
    /// `encoder` holds the bunches' bits.
    explicit BunchList(const ContentEncoder& encoder) : encoder_(&encoder) {}

    void clear(std::size_t expected_size);
    void add(ChannelId channel, ActorId actor, const BunchPlace& place);

    std::uint32_t size() const { return static_cast<std::uint32_t>(entries_.size()); }
    ChannelId channel(std::size_t index) const { return entries_[index].channel; }
    ReadyBunch bunch(std::size_t index) const { return encoder_->bunch_at(entries_[index].place); }
    BunchKey key(std::size_t index) const { return entries_[index].place.key; }
    std::span<const ActorId> actors(std::size_t first, std::size_t end) const {
        return std::span(actors_).subspan(first, end - first);
    }
    /// The best `ChannelSequence` order for the steps between its channels.
    unsigned order() const { return ChannelSequence::order_for(step_width_sum_, entries_.size()); }
    /// What those bunches take when they follow the one before. Until `join`, it guesses what the channels take.
    std::size_t bits_of(std::size_t first, std::size_t end) const {
        return entries_[end - 1].end - (first > 0 ? entries_[first - 1].end : 0);
    }

    /// Writes all the bunches one after another, with their channels, as a packet of that `order` would hold them.
    void join();
    bool is_joined() const { return !joined_.empty(); }
    /// After `join`: the end of the most bunches from `first` on, and before `end`, that fit into `room` bits.
    std::size_t end_that_fits(std::size_t first, std::size_t end, std::size_t room) const;
    /// After `join`: those bunches, for a packet whose last bunch is the one before them.
    BitView joined(std::size_t first, std::size_t end) const {
        return joined_.view().slice(entries_[first - 1].end, bits_of(first, end));
    }

private:
    struct Entry {
        BunchPlace place;
        std::size_t end = 0;  ///< In `joined_`.
        ChannelId channel = 0;
    };

    const ContentEncoder* encoder_;
    std::vector<Entry> entries_;
    std::vector<ActorId> actors_;  ///< Apart, so that a packet's record takes a run of them in one copy.
    std::size_t step_width_sum_ = 0;
    BitWriter joined_;
};

/// Consecutive bunches of one list, all of which one connection gets.
struct Run {
    BunchList* list = nullptr;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
};

/// What one connection gets of a tick's lists. Each of the two is by rising channel id.
struct Runs {
    std::vector<Run> updates;
    std::vector<Run> opens;
};

}  // namespace sheaf::detail
