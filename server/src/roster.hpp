#pragma once

#include "doorkeeper.hpp"
#include "sync_source.hpp"

#include <sheaf/net/detail/resumable_transport.hpp>
#include <sheaf/host/host_link.hpp>
#include <sheaf/host/traffic_meter.hpp>
#include <sheaf/server/server_options.hpp>
#include <sheaf/server/server_stats.hpp>

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

namespace sheaf::detail {

/// The server's remote clients, each from its hello to its goodbye.
class Roster {
public:
    /// `returns` is a part of the link, and null if that is not open.
    Roster(const ServerOptions& options, HostLink& link, ResumableListener* returns, GameInstance& game,
           Authority& authority);

    void handle(const TransportEvent& event);
    void handle(const PresenceChange& change);
    /// Drops those who are kicked, at fault or late, so that the commit covers their logouts, and pauses those who
    /// lack classes.
    void before_commit();
    void send_packets();
    /// Tells each client what to load next, and when its first view is complete.
    void after_send();

    /// From now on nobody joins.
    void close_doors();
    /// The players stay logged in, so that the world stays as it is.
    void say_goodbye_to_all(const Goodbye& goodbye);
    void log_out_all();

    std::size_t joined_count() const { return by_connection_.size(); }
    std::size_t joining_count() const { return peers_.size() - joined_count(); }
    /// The counts of arrivals and departures, and the traffic of those who have gone.
    const ServerStats& totals() const { return totals_; }
    /// Empty for a local player.
    std::string address_of(const Connection& connection) const;
    /// For how long a player has been away.
    std::optional<NetTime> time_away(const Connection& connection) const;
    /// The name of a client that has yet to join or to ack something.
    std::optional<std::string> find_unsettled() const;
    /// Whether a finish has waited for as long as it may.
    bool is_finish_overdue() const { return link_.now() >= finish_deadline_; }
    /// The first client to time out or be at fault since the doors closed, and why.
    const std::optional<std::string>& lost_while_closed() const { return lost_while_closed_; }

private:
    struct Peer {
        PeerId id = 0;
        std::string address;
        std::string name{};  ///< Empty until its hello is accepted.
        std::string identity{};
        std::uint32_t connection_id = 0;
        Connection* connection = nullptr;  ///< Null until it has joined.

        /// When it must have said hello, or have loaded what it now lacks.
        std::optional<NetTime> deadline{};
        std::uint32_t sync_number = 0;
        std::optional<SyncStamp> unanswered{};
        SyncStamp confirmed{};
        TrafficMeter traffic{};
        bool is_paused = false;
        bool was_told_first_view = false;
        std::optional<NetTime> away_since{};

        std::string label() const { return name.empty() ? address : name; }
    };

    // Those that may drop the peer, and so free it, come last in their callers.
    void handle_packet(const Peer& peer, std::span<const std::uint8_t> packet);
    void handle_message(Peer& peer, std::span<const std::uint8_t> bytes);
    void greet(Peer& peer, const Hello& hello);
    void refuse(Peer& peer, std::uint64_t& count, const std::string& reason);
    void confirm(Peer& peer);
    void log_in(Peer& peer);
    std::optional<Goodbye> find_cause_to_drop(const Peer& peer);
    void keep_informed(Peer& peer);
    /// What the peer should be told to load now, if anything. It may be the world that it already has.
    std::optional<std::uint32_t> world_to_sync(const Peer& peer) const;
    void sync_or_drop(Peer& peer, std::uint32_t world);
    Result<void> send_sync(Peer& peer, std::uint32_t world);
    /// Takes the peer's last sync as loaded. True if that brought it into the current world.
    bool complete_sync(Peer& peer);
    /// Sends the unacked reliable calls of the chosen players as reliable messages, for a goodbye to follow. Later
    /// calls to them are refused.
    void send_last_calls(FunctionRef<bool(const Peer&)> is_chosen);
    void send_last_calls_to(Peer& peer);
    bool is_in_world(const Peer& peer) const;
    std::string describe_lateness(const Peer& peer) const;

    /// Stops the clock on what it cannot do while away, and gives up on it when a finish can wait no longer.
    void wait_for_return(Peer& peer);
    /// One who was away already when the match ended does not make that end a failure.
    bool was_away_at_close(const Peer& peer) const;
    /// Frees the name if it is held by one who is away and had a token for the same identity.
    void drop_former_self(const std::string& name, const std::string& identity);
    std::string describe_taken_name(const std::string& name) const;

    void drop(Peer& peer, const Goodbye& goodbye);
    void remove(Peer& peer, const std::string& what_happened, bool is_lost);
    void log_out(Connection& connection);
    /// `visit` may drop the peer that it is given.
    void for_each_peer(FunctionRef<void(Peer&)> visit);

    const ServerOptions& options_;
    HostLink& link_;
    ResumableListener* returns_;
    GameInstance& game_;
    Authority& authority_;
    SyncSource source_;
    Doorkeeper doorkeeper_{options_};
    std::map<PeerId, Peer> peers_;
    std::unordered_map<const Connection*, PeerId> by_connection_;
    ServerStats totals_;
    bool doors_open_ = true;
    NetTime closed_at_{};
    NetTime finish_deadline_{};
    std::optional<std::string> lost_while_closed_;
};

}  // namespace sheaf::detail
