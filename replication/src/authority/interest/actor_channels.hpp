#pragma once

#include "wire/bunch_codec.hpp"

#include <sheaf/replication/limits.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// A connection's index in the `ConnectionTable`.
using ConnectionIndex = std::uint32_t;

/// A channel, seen from its actor.
struct ChannelRef {
    static constexpr unsigned connection_bits = 12;
    static constexpr unsigned channel_bits = 20;
    static_assert(limits::channels <= std::size_t{1} << channel_bits);

    ConnectionIndex connection : connection_bits;
    ChannelId channel : channel_bits;
};

/// An actor's newest channel on each connection, by rising connection index. The first few are stored inline, so an
/// actor usually comes into view with no allocation.
class ActorChannels {
public:
    ActorChannels() = default;
    ActorChannels(const ActorChannels&) = delete;
    ActorChannels& operator=(const ActorChannels&) = delete;
    ~ActorChannels() {
        if (is_on_heap()) delete[] storage_.heap;
    }

    const ChannelRef* begin() const { return is_on_heap() ? storage_.heap : storage_.local.data(); }
    const ChannelRef* end() const { return begin() + size_; }
    bool empty() const { return size_ == 0; }
    std::optional<ChannelId> on(ConnectionIndex connection) const;

    void add(ConnectionIndex connection, ChannelId channel);
    void remove(ConnectionIndex connection);

    /// Counts its closing channels that are no longer listed, since newer ones have taken their places.
    std::uint32_t replaced = 0;

private:
    static constexpr std::uint16_t local_capacity = 6;

    bool is_on_heap() const { return capacity_ > local_capacity; }
    ChannelRef* data() { return is_on_heap() ? storage_.heap : storage_.local.data(); }
    std::size_t position_of(ConnectionIndex connection) const;

    std::uint16_t size_ = 0;
    std::uint16_t capacity_ = local_capacity;
    union {
        std::array<ChannelRef, local_capacity> local;
        ChannelRef* heap;
    } storage_{};
};

/// By `ActorId`. The lists stay in place, so a callback may spawn while one is being walked. The pages are large, since
/// the small ones of a deque lie scattered among the actors, and cost a tenth of a tick in cache misses.
class ChannelsByActor {
public:
    void add(std::uint32_t actor) {
        if (actor / page_size == pages_.size()) pages_.push_back(std::make_unique<Page>());
    }
    ActorChannels& operator[](std::uint32_t actor) const { return (*pages_[actor / page_size])[actor % page_size]; }

private:
    static constexpr std::size_t page_size = 2048;
    using Page = std::array<ActorChannels, page_size>;

    std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace sheaf::detail
