#pragma once

#include "authority/capture/record_table.hpp"
#include "authority/interest/actor_channels.hpp"
#include "authority/interest/channel_homes.hpp"

#include <sheaf/net/detail/always_inline.hpp>
#include <sheaf/replication/export.hpp>

#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// One actor on one connection. There may be millions, so it is small.
struct Channel {
    ActorId actor = no_actor;
    /// Rises with each change of audience, so that an ack can tell which one it confirms.
    std::uint16_t audience_epoch : 12 = 0;
    /// Rises with each use of the channel's slot.
    std::uint8_t generation = 0;
    // Windows packs bit-fields together only if their types have one size.
    Audience audience : 2 = 0;
    CloseReason close : 2 = CloseReason::none;
    /// It sends nothing until the client has loaded its home, and has acked the close of its actor's last channel.
    bool is_held : 1 = false;
    bool is_in_first_view : 1 = false;
    /// Its actor has survived a travel, and the client may hold that in a world before the channel's home.
    bool is_travelling : 1 = false;

    bool is_free() const { return actor == no_actor; }
    bool is_closing() const { return close != CloseReason::none; }
    /// See `ClientConnection::send_early`.
    bool sends_early() const { return is_travelling && !is_held; }
};
static_assert(sizeof(Channel) <= 8);

/// Which actors one connection has channels for. A slot is reused only after its close is acked.
class SHEAF_REPLICATION_API ChannelTable {
public:
    ChannelTable(ConnectionIndex connection, const RecordTable& records, ChannelsByActor& by_actor)
        : connection_(connection), records_(records), by_actor_(by_actor) {}

    /// One past the highest slot so far.
    ChannelSlot size() const { return static_cast<ChannelSlot>(channels_.size()); }
    void reserve(std::size_t count) { channels_.reserve(count); }
    bool is_full() const { return free_.empty() && size() >= limits::channels; }
    const Channel& operator[](ChannelSlot slot) const { return channels_[slot]; }
    const ActorRecord& actor(ChannelSlot slot) const { return records_[channels_[slot].actor]; }
    /// The same actor's channels on all connections.
    ActorChannels& siblings(ChannelSlot slot) const { return by_actor_[channels_[slot].actor]; }
    ChannelId wire_id(ChannelSlot slot) const { return siblings(slot).id; }
    /// What the client is to the channel's actor, as of the last commit.
    [[nodiscard]] Roles roles(ChannelSlot slot) const {
        const auto named = named_roles_.empty() ? named_roles_.end() : named_roles_.find(slot);
        return named != named_roles_.end() ? named->second : channels_[slot].audience;
    }

    /// Whether that use of the slot is still the current one.
    bool has(ChannelSlot slot, std::uint8_t generation) const {
        return !channels_[slot].is_free() && channels_[slot].generation == generation;
    }
    /// The actor's newest channel, even if it is closing.
    SHEAF_ALWAYS_INLINE std::optional<ChannelSlot> find(ActorId actor) const {
        return by_actor_[actor].on(connection_);
    }
    SHEAF_ALWAYS_INLINE std::optional<ChannelSlot> find(const ActorRecord& actor) const { return find(actor.id); }
    SHEAF_ALWAYS_INLINE std::optional<ChannelSlot> find_open(const ActorRecord& actor) const {
        const std::optional<ChannelSlot> slot = find(actor);
        if (!slot || channels_[*slot].is_closing()) return std::nullopt;
        return slot;
    }
    /// The actor's oldest channel, which is the only one that may send.
    std::optional<ChannelSlot> find_oldest(ActorId actor) const;
    /// The same by id. There must be one.
    ChannelSlot find_sending(ChannelId id) const { return find_oldest(by_actor_.actor_with(id)).value(); }
    /// Whether it is a subsystem's, and an older one of that class is still closing. A client has room for only one.
    bool awaits_predecessor(ChannelSlot slot) const;
    /// What the client should hold on open channels, by rising GUID.
    std::vector<NetGuid> visible_objects() const;

    // `ClientConnection` calls these, and tells the other stages.
    ChannelSlot open(const ActorRecord& actor, Roles roles, bool is_in_first_view);
    void set_roles(ChannelSlot slot, Roles roles);
    void close(ChannelSlot slot, CloseReason reason);
    /// Calls `released` for the actor's next channel, if that was held only for this one.
    void free(ChannelSlot slot, FunctionRef<void(ChannelSlot)> released);
    /// Calls `released` for each channel that is no longer held. Gives those that have been sending early.
    std::vector<ChannelSlot> enter_world(WorldNumber world, FunctionRef<void(ChannelSlot)> released);
    /// The same once the client has loaded what `homes().told()` lists. Gives the levels that are new to it.
    std::set<NetGuid> enter_levels(FunctionRef<void(ChannelSlot)> released);
    /// Gives an open channel its actor's present home. `was_sent` says whether the client may hold the actor.
    void follow_actor(ChannelSlot slot, bool was_sent);
    /// Lets an actor's oldest channel send, though its client has yet to load its home.
    void release_early(ChannelSlot slot);
    /// Takes all channels off their actors' lists, before the connection is removed.
    void leave_actors();

    [[nodiscard]] Home home(ChannelSlot slot) const {
        const Home* listed = homes_.find(slot);
        return listed != nullptr ? *listed : Home{actor(slot).world, {}};
    }
    [[nodiscard]] ChannelHomes& homes() { return homes_; }
    [[nodiscard]] const ChannelHomes& homes() const { return homes_; }
    [[nodiscard]] bool has_loaded(const Home& home) const {
        return home.world <= loaded_world_ && homes_.is_loaded(home.level);
    }
    WorldNumber loaded_world() const { return loaded_world_; }
    std::optional<WorldNumber> oldest_world_with_channels() const;
    void leave_first_view(ChannelSlot slot) {
        if (channels_[slot].is_in_first_view) --first_view_unacked_;
        channels_[slot].is_in_first_view = false;
    }
    std::size_t first_view_unacked() const { return first_view_unacked_; }

private:
    /// Returns whether the channel may send.
    bool update_hold(ChannelSlot slot);
    /// Returns whether the actor has more channels on this connection.
    bool leave_actor(ChannelSlot slot);
    void store_roles(ChannelSlot slot, Roles roles);

    ConnectionIndex connection_;
    const RecordTable& records_;
    ChannelsByActor& by_actor_;
    std::vector<Channel> channels_;
    std::vector<ChannelSlot> free_;
    std::unordered_map<ChannelSlot, Roles> named_roles_;  ///< Only those that their audience does not tell.
    std::vector<const ActorRecord*> closing_subsystems_;
    /// Closing channels, oldest first, whose actors have come back into view and have newer ones.
    std::unordered_map<ActorId, std::deque<ChannelSlot>> replaced_;
    WorldNumber loaded_world_ = 0;
    std::map<WorldNumber, std::size_t> channel_counts_;  ///< For the loaded world and later ones.
    std::size_t first_view_unacked_ = 0;
    ChannelHomes homes_;
};

}  // namespace sheaf::detail
