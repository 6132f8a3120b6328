#pragma once

#include "authority/capture/records.hpp"
#include "authority/util/channel_set.hpp"
#include "authority/util/paged_array.hpp"
#include "wire/bunch_codec.hpp"

#include <sheaf/net/detail/always_inline.hpp>
#include <sheaf/replication/export.hpp>
#include <sheaf/replication/limits.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// A connection's index in the `ConnectionTable`.
using ConnectionIndex = std::uint32_t;

/// All that sharing an update needs to know of a channel. An actor's lie side by side, so that one look at a cache line
/// or two tells who gets its update, and whether those are the same as for the last actor.
struct ChannelState {
    static constexpr unsigned connection_bits = 12;

    std::uint16_t connection : connection_bits = 0;
    std::uint16_t audience : 2 = 0;
    std::uint16_t is_shared : 1 = 0;  ///< It is on its connection's shared baseline.
    /// It is shared, and its next reliable call has the number of the actor's next reliable multicast.
    std::uint16_t takes_multicasts : 1 = 0;
};

/// An actor's newest channel on each connection, by rising connection index. The first few are stored inline, so an
/// actor usually comes into view with no allocation.
class alignas(64) ActorChannels {
public:
    static constexpr ChannelId no_id = ~ChannelId{0};

    class Iterator {
    public:
        Iterator(const ActorChannels& channels, std::size_t position) : channels_(&channels), position_(position) {}
        std::pair<ConnectionIndex, ChannelSlot> operator*() const {
            return {ConnectionIndex{channels_->states()[position_].connection}, channels_->slot(position_)};
        }
        void operator++() { ++position_; }
        bool operator==(const Iterator&) const = default;

    private:
        const ActorChannels* channels_;
        std::size_t position_;
    };

    ActorChannels() = default;
    ActorChannels(const ActorChannels&) = delete;
    ActorChannels& operator=(const ActorChannels&) = delete;
    ~ActorChannels() { free_heap(); }

    Iterator begin() const { return {*this, 0}; }
    Iterator end() const { return {*this, size_}; }
    bool empty() const { return size_ == 0; }
    std::span<const ChannelState> states() const {
        return {is_on_heap() ? storage_.heap.states : storage_.local.states.data(), size_};
    }
    ChannelSlot slot(std::size_t position) const {
        return (is_on_heap() ? storage_.heap.slots : storage_.local.slots.data())[position];
    }

    SHEAF_ALWAYS_INLINE std::optional<ChannelSlot> on(ConnectionIndex connection) const {
        const std::size_t position = position_of(connection);
        if (!is_at(position, connection)) return std::nullopt;
        return slot(position);
    }
    /// Null if that connection has none.
    const ChannelState* find_state(ConnectionIndex connection) const {
        const std::size_t position = position_of(connection);
        return is_at(position, connection) ? &states()[position] : nullptr;
    }
    ChannelState& state_on(ConnectionIndex connection) { return state_data()[position_of(connection)]; }
    void add(ConnectionIndex connection, ChannelSlot slot, Audience audience);
    void remove(ConnectionIndex connection);

    ChannelId id = no_id;
    /// Counts its closing channels that are no longer listed, since newer ones have taken their places.
    std::uint32_t replaced = 0;
    /// The most versions for which an update rate has held back a change. Its shared baselines are so much older.
    Version lag = 0;
    /// The sequence number of the next reliable multicast that every audience gets. New channels count from here.
    std::uint32_t next_multicast = 0;
    /// Who has something new since the last send.
    AudienceSet offered = 0;
    bool has_multicasts = false;    ///< What is offered includes some of the `RecentMulticasts`.
    bool has_named_groups = false;  ///< One of its channels has, or had, the role of such a group.

private:
    static constexpr std::uint16_t local_capacity = 6;

    bool is_on_heap() const { return capacity_ > local_capacity; }
    ChannelState* state_data() { return is_on_heap() ? storage_.heap.states : storage_.local.states.data(); }
    ChannelSlot* slot_data() { return is_on_heap() ? storage_.heap.slots : storage_.local.slots.data(); }
    /// Where its channel is, or would be.
    std::size_t position_of(ConnectionIndex connection) const {
        // An actor that everybody sees has each connection at its own index, and gains and loses them in that order.
        if (is_at(connection, connection)) return connection;
        if (size_ == 0 || states().back().connection < connection) return size_;
        return connection <= states().front().connection ? 0 : search(connection);
    }
    SHEAF_REPLICATION_API std::size_t search(ConnectionIndex connection) const;
    bool is_at(std::size_t position, ConnectionIndex connection) const {
        return position < size_ && states()[position].connection == connection;
    }
    SHEAF_REPLICATION_API void free_heap();

    std::uint16_t size_ = 0;
    std::uint16_t capacity_ = local_capacity;
    union {
        struct {
            std::array<ChannelState, local_capacity> states;
            std::array<ChannelSlot, local_capacity> slots;
        } local;
        struct {
            ChannelState* states;
            ChannelSlot* slots;
        } heap;
    } storage_{.local{}};
};

/// Each actor's channels, by `ActorId`, and the id that they have on the wire. An actor has an id for as long as any
/// connection has a channel for it. So an id is reused only after every client has acked its close.
class ChannelsByActor {
public:
    void add(const ActorRecord& actor);
    ActorChannels& operator[](ActorId actor) { return channels_[actor]; }
    const ActorChannels& operator[](ActorId actor) const { return channels_[actor]; }

    /// One past the highest id so far.
    std::size_t id_count() const { return actors_by_id_.size(); }
    /// `no_actor` if the id is free.
    const ActorId& actor_with(ChannelId id) const { return actors_by_id_[id]; }
    bool can_have_id(ActorId actor) const {
        return !free_ids_.empty() || id_count() < limits::channel_ids || channels_[actor].id != ActorChannels::no_id;
    }
    /// Before a channel is added, and after one is removed.
    void assign_id(ActorId actor);
    void release_unused_id(ActorId actor);

private:
    PagedArray<ActorChannels> channels_;
    std::vector<ActorId> actors_by_id_;
    /// A heap with the lowest on top, so that actors that come into view together get ids that lie together.
    std::vector<ChannelId> free_ids_;
};

}  // namespace sheaf::detail
