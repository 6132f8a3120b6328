#pragma once

#include "authority/interest/channel_rates.hpp"
#include "authority/interest/channel_table.hpp"
#include "authority/interest/recent_multicasts.hpp"
#include "authority/pack/channel_queues.hpp"
#include "authority/pack/channel_ties.hpp"
#include "authority/pack/send_schedule.hpp"
#include "authority/pack/update_log.hpp"
#include "authority/receive/baselines.hpp"
#include "authority/receive/sent_log.hpp"
#include "reliable/refusal_log.hpp"

#include <sheaf/replication/detail/authority.hpp>
#include <sheaf/replication/detail/observer.hpp>
#include <sheaf/replication/export.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Whether the channels that open as the actor is spawned may start on their shared baselines. For such an actor, a
/// baseline that is older than `created_at` means that the client may lack it.
inline bool may_open_in_runs(const ActorRecord& actor) {
    return actor.is_actor && !actor.guid.is_static() && !actor.has_update_rate;
}

/// One remote connection. Each stage that keeps state for its channels has a part here, with private fields. The
/// functions are the events in a channel's life that concern several parts.
class ClientConnection {
public:
    ClientConnection(Connection& connection, ConnectionIndex place, std::size_t packet_bytes,
                     const AuthorityOptions& options, ChannelTable table, RecentMulticasts& multicasts,
                     const AuthorityObservers& observers);

    Connection& player;  ///< The primary one. `ConnectionAccess` reaches the others.
    const ConnectionIndex index;
    const std::size_t max_packet_bytes;
    PacketStream stream;
    RefusalLog refusals;

    // Receive.
    Baselines baselines;
    SentLog in_flight;
    // Interest.
    ChannelTable channels;
    ChannelRates rates;
    // Pack.
    SendSchedule schedule;
    ChannelQueues queues;
    ChannelTies ties;
    UpdateLog update_log;

    void reserve_channels(std::size_t count);
    /// How a channel comes to open. `at_spawn` is during the commit that first holds its actor.
    enum class Opening : std::uint8_t { in_first_view, at_spawn, later };
    ChannelSlot open_channel(const ActorRecord& actor, Roles roles, Opening opening);
    void change_roles(ChannelSlot channel, Roles roles);
    void close_channel(ChannelSlot channel, CloseReason reason);
    /// The client has acked the close, or never heard of the channel.
    void free_channel(ChannelSlot channel);
    /// The client has loaded that world, so its channels are no longer held.
    void enter_world(WorldNumber world);
    /// The same for added levels. Gives those that are new to it.
    std::set<NetGuid> enter_levels();
    /// The channel's actor may be in another level by now. It is then held until the client has loaded that.
    void follow_actor(ChannelSlot channel);

    /// Call it right after a send. The channel joins the shared baseline if it has nothing of its own to send.
    void try_to_share(ChannelSlot channel);
    /// The channel leaves the shared baseline, and queues the shared multicasts that its client may lack.
    void unshare(ChannelSlot channel) {
        if (baselines.is_shared(channel)) leave_shared_baseline(channel);
    }
    /// Zero if the client may lack the actor.
    Version baseline_of(ChannelSlot channel) const {
        if (!baselines.is_shared(channel)) return baselines[channel].acked;
        const Version baseline = baselines.of(channel, channels.siblings(channel).lag);
        return baselines[channel].acked != 0 || baseline >= channels.actor(channel).created_at ? baseline : 0;
    }
    /// Whether any bunch has gone out on it.
    bool was_sent(ChannelSlot channel) const {
        return baselines[channel].was_sent ||
               (baselines.is_shared(channel) && channels.actor(channel).created_at <= baselines.last_sent());
    }

    /// The channel may have something to send. It leaves the shared baseline.
    void mark_pending(ChannelSlot channel) {
        unshare(channel);
        schedule.mark(channel);
    }
    /// The channel has something new that may wait for its update rate.
    void offer(ChannelSlot channel) { rates.is_slow(channel) ? rates.hold(channel) : mark_pending(channel); }
    /// From that tick on the channel is sent once in so many ticks.
    void change_rate(ChannelSlot channel, std::uint32_t ticks_between, std::uint64_t tick);
    /// Call it before each send, once the channels have been offered their changes.
    void start_send(std::uint64_t tick);

    /// The client may have spawned that actor itself, under that key.
    void expect_adoption(NetGuid actor, std::uint32_t key);
    [[nodiscard]] std::optional<std::uint32_t> spawn_key_of(ChannelSlot channel) const;

    /// The channel's queue, made if need be, for a caller that gives it work. It leaves the shared baseline.
    ChannelQueue& activate_queue(ChannelSlot channel);
    /// The channel's reliable bunch is acked or abandoned. The next bunch repeats whatever the client still lacks.
    /// Abandoning a part of a joint dissolves that.
    void finish_reliable_bunch(ChannelSlot channel);
    /// The client must get these actors' changes up to that version at once.
    void tie(std::span<const ActorRecord* const> actors, Version version);
    /// Call it before each send.
    void drop_acked_ties();
    /// Releases the channel of a tied actor that is held only because it has survived a travel.
    ///
    /// Suppose that a sword moves from a chest to a hero, and the server travels before the client has acked that. The
    /// chest's close cannot wait for the hero, since the client loads the next world only after it has acked all
    /// closes. So the hero's state goes with that close, and is kept up to date until the load. Its calls still wait.
    void send_early(const ActorRecord& actor);
    /// Whether the channel's bunches leave out its calls, which are to run in a world that the client has yet to load.
    /// A bunch that closes the channel or removes the target of a call must hold them all the same.
    [[nodiscard]] bool withholds_calls(ChannelSlot channel) const {
        return channels[channel].is_travelling && !channels[channel].is_closing();
    }
    /// Whether it has calls that are due in its next update.
    [[nodiscard]] bool has_calls_to_send(ChannelSlot channel) const {
        const ChannelQueue* queue = queues.find(channel);
        return queue != nullptr && queue->has_unsent_calls() && !withholds_calls(channel);
    }
    /// The channel on which the client gets a tied actor. Nothing if it has none, or one that may not send yet.
    [[nodiscard]] std::optional<ChannelSlot> find_tied_channel(const ActorRecord& actor) const;
    /// Whether the client may hold the actor, and gets no updates of it until it has loaded the added level that the
    /// actor has moved to. What is tied to it waits too.
    [[nodiscard]] SHEAF_REPLICATION_API bool is_held_in_view(const ActorRecord& actor) const;
    /// Whether the channel's close must name its actor, a destroyed placed one whose open the client may lack. Its name
    /// can no longer be exported once its level has gone.
    bool must_name_actor(ChannelSlot channel) const {
        if (baselines[channel].acked != 0 || channels[channel].close != CloseReason::destroyed) return false;
        const ActorRecord& actor = channels.actor(channel);
        return actor.guid.is_static() && (actor.is_missing_from_level() || baselines.has_export(actor.guid));
    }

    void prefetch_channel(ChannelSlot channel) const {
        prefetch(channels[channel]);
        prefetch(baselines[channel]);
    }

    /// Whether the client has yet to ack some of the actor's state.
    bool is_behind(ChannelSlot channel) const {
        const Version baseline = baseline_of(channel);
        return baseline == 0 || baselines[channel].audience_unacked ||
               baseline < channels.actor(channel).version_for[channels[channel].audience];
    }

    /// Why the connection must be dropped. Only the first reason is kept.
    const std::optional<std::string>& fault() const { return fault_; }
    void fail(std::string reason) {
        if (!fault_) fault_ = std::move(reason);
    }
    /// The client was told goodbye.
    void close() { is_closed_ = true; }
    bool takes_calls() const { return !fault_ && !is_closed_; }

private:
    void join_shared_baseline(ChannelSlot channel, std::uint64_t next_call);
    void leave_shared_baseline(ChannelSlot channel);
    void queue_multicasts(ChannelSlot channel);
    void dissolve(const Joint& joint);
    void release(ChannelSlot channel);
    void report_change(ChannelSlot channel) const;

    RecentMulticasts& multicasts_;
    const AuthorityObservers& observers_;
    std::vector<std::pair<NetGuid, std::uint32_t>> spawn_keys_;  ///< Of the last few predicted spawns.
    std::optional<std::string> fault_;
    bool is_closed_ = false;
};

/// The remote connections by index, and their channels by actor. A removed connection's index is used again.
class SHEAF_REPLICATION_API ConnectionTable {
public:
    ConnectionTable(const RecordTable& records, ChannelsByActor& by_actor, RecentMulticasts& multicasts,
                    const AuthorityOptions& options, const AuthorityObservers& observers)
        : records_(records), by_actor_(by_actor), multicasts_(multicasts), options_(options), observers_(observers) {}
    ConnectionTable(const ConnectionTable&) = delete;
    ConnectionTable& operator=(const ConnectionTable&) = delete;

    ClientConnection& add(Connection& player, std::size_t max_packet_bytes);
    void remove(ClientConnection& client);
    void add_actor(const ActorRecord& actor) { by_actor_.add(actor); }

    ClientConnection& operator[](ConnectionIndex index) const { return *by_index_[index]; }
    /// Oldest first.
    const std::vector<ClientConnection*>& all() const { return in_order_; }
    /// Visits all in that order, and loads what a tick reads of the next few into the cache meanwhile.
    void for_each_prefetched(FunctionRef<void(ClientConnection&)> visit) const;
    /// The one whose link the player uses, as its primary player or not.
    ClientConnection* find(const Connection* player) const;
    /// Throws `std::invalid_argument` for a connection that was never added.
    ClientConnection& at(const Connection& player) const;
    const ActorChannels& channels_of(const ActorRecord& actor) const { return by_actor_[actor.id]; }
    ChannelsByActor& by_actor() const { return by_actor_; }
    [[nodiscard]] const AuthorityObservers& observers() const { return observers_; }

private:
    std::ptrdiff_t position_of(const Connection& player) const;

    const RecordTable& records_;
    ChannelsByActor& by_actor_;
    RecentMulticasts& multicasts_;
    const AuthorityOptions& options_;
    const AuthorityObservers& observers_;
    std::vector<std::unique_ptr<ClientConnection>> by_index_;
    std::vector<ClientConnection*> in_order_;
    std::vector<std::uint32_t> ids_;  ///< Beside `in_order_`, so that a search reads only the connection that it finds.
};

}  // namespace sheaf::detail
