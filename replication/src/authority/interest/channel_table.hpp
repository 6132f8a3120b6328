#pragma once

#include "authority/capture/record_table.hpp"
#include "authority/interest/actor_channels.hpp"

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
    Audience audience : 2 = 0;
    CloseReason close : 2 = CloseReason::none;
    /// Rises with each use of the channel's id.
    std::uint8_t generation = 0;
    /// It sends nothing until the client has loaded its world, and has acked the close of its actor's last channel.
    bool is_held : 1 = false;
    bool is_in_first_view : 1 = false;

    bool is_free() const { return actor == no_actor; }
    bool is_closing() const { return close != CloseReason::none; }
};
static_assert(sizeof(Channel) <= 8);

/// Which actors one connection has channels for. An id is reused only after its close is acked, so the client never
/// confuses two actors on it.
class ChannelTable {
public:
    ChannelTable(ConnectionIndex connection, const RecordTable& records, ChannelsByActor& by_actor)
        : connection_(connection), records_(records), by_actor_(by_actor) {}

    /// One past the highest id so far.
    ChannelId size() const { return static_cast<ChannelId>(channels_.size()); }
    bool is_full() const { return free_.empty() && size() >= limits::channels; }
    const Channel& operator[](ChannelId id) const { return channels_[id]; }
    const ActorRecord& actor(ChannelId id) const { return records_[channels_[id].actor]; }
    /// Whether that use of the id is still the current one.
    bool has(ChannelId id, std::uint8_t generation) const {
        return !channels_[id].is_free() && channels_[id].generation == generation;
    }
    /// The actor's newest channel, even if it is closing.
    std::optional<ChannelId> find(const ActorRecord& actor) const { return by_actor_[actor.id].on(connection_); }
    std::optional<ChannelId> find_open(const ActorRecord& actor) const;
    /// Whether it is a subsystem's, and an older one of that class is still closing. A client has room for only one.
    bool awaits_predecessor(ChannelId id) const;
    /// What the client should hold on open channels, by rising GUID.
    std::vector<NetGuid> visible_objects() const;

    // `ClientConnection` calls these, and tells the other stages.
    ChannelId open(const ActorRecord& actor, Audience audience, bool is_in_first_view);
    void set_audience(ChannelId id, Audience audience);
    void close(ChannelId id, CloseReason reason);
    /// Returns the actor's next channel, if that was held only for this one.
    std::optional<ChannelId> free(ChannelId id);
    /// Calls `released` for each channel that is no longer held.
    void enter_world(WorldNumber world, FunctionRef<void(ChannelId)> released);
    /// Takes all channels off their actors' lists, before the connection is removed.
    void leave_actors();

    WorldNumber loaded_world() const { return loaded_world_; }
    std::optional<WorldNumber> oldest_world_with_channels() const;
    void leave_first_view(ChannelId id) {
        if (channels_[id].is_in_first_view) --first_view_unacked_;
        channels_[id].is_in_first_view = false;
    }
    std::size_t first_view_unacked() const { return first_view_unacked_; }

private:
    /// Returns whether the channel may send.
    bool update_hold(ChannelId id);
    /// Returns the actor's next channel on this connection, if it has several.
    std::optional<ChannelId> leave_actor(ChannelId id);

    ConnectionIndex connection_;
    const RecordTable& records_;
    ChannelsByActor& by_actor_;
    std::vector<Channel> channels_;
    std::vector<ChannelId> free_;
    std::vector<const ActorRecord*> closing_subsystems_;
    /// Closing channels, oldest first, whose actors have come back into view and have newer ones.
    std::unordered_map<ActorId, std::deque<ChannelId>> replaced_;
    WorldNumber loaded_world_ = 0;
    std::map<WorldNumber, std::size_t> channel_counts_;  ///< For the loaded world and later ones.
    std::size_t first_view_unacked_ = 0;
};

}  // namespace sheaf::detail
