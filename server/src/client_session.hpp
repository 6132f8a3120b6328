#pragma once

#include "sync_source.hpp"

#include <sheaf/host/host_loop.hpp>
#include <sheaf/host/traffic_meter.hpp>
#include <sheaf/net/detail/resumable_transport.hpp>
#include <sheaf/replication/detail/rate_limit.hpp>
#include <sheaf/server/server_options.hpp>

namespace sheaf::detail {

/// The parts of the server that sessions work with.
struct SessionContext {
    const ServerOptions& options;
    HostLoop& loop;
    ResumableListener* listener;  ///< A layer of the loop's transport. Null in a standalone game.
    GameInstance& game;
    Authority& authority;
    SyncSource& syncs;
};

/// What a session keeps of its client's `PlayerLogin`s. The players who are in are its connection's `secondaries`.
struct SecondaryRequests {
    std::uint32_t last_number = 0;
    /// Those that came before the primary player's login. They are decided right after it.
    std::vector<PlayerLogin> waiting;
    /// Each login runs game code, and may read from the save.
    RateLimit rate{limits::logins_per_second, 10.0 * limits::logins_per_second};
};

/// The server's side of one remote client's handshake (docs/handshake.md), and of its later level and feature loads.
/// A method that returns an error expects its caller to drop the client.
class ClientSession {
public:
    ///                    welcome            log_in            set_away
    ///     awaiting_hello -------> loading -------> playing <--------> away
    ///
    /// A session can end in any state. Only `playing` can become `away`, because the resume ticket is issued at login.
    /// Later loads, as after a travel, leave the state unchanged.
    enum class State : std::uint8_t {
        awaiting_hello,  ///< Only the address is known. It may also be an existing client that is about to resume.
        loading,         ///< It holds a name and a player slot, and is loading its first level.
        playing,         ///< It is logged in, and has a `Connection`.
        away,            ///< It is still logged in, but has lost its transport connection and may resume.
    };

    ClientSession(const SessionContext& context, PeerId peer);

    State state() const { return state_; }
    bool has_player_slot() const { return state_ != State::awaiting_hello; }
    bool is_logged_in() const { return state_ >= State::playing; }
    PeerId peer() const { return peer_; }
    const std::string& address() const { return address_; }
    /// For logs: the player's name, or the address until there is one.
    const std::string& label() const { return has_player_slot() ? name_ : address_; }
    /// Only while logged in.
    Connection& connection() const;
    /// Only while away.
    NetTime away_since() const;
    std::uint32_t loaded_world() const { return loaded_.world; }
    TrafficMeter& traffic() { return traffic_; }
    SecondaryRequests& secondary_requests() { return secondary_requests_; }

    /// Accepts the hello, and sends the first sync.
    Result<void> welcome(const Hello& hello, std::string identity);
    /// Asks the game's listeners whether to admit the player. The error is their refusal.
    Result<void> request_login() const;
    /// Creates the `Connection` and tells the client. The caller announces the login to the game.
    Connection& log_in();
    /// Asks the game about a secondary player, and logs them in unless it refuses.
    Result<void> log_in_secondary(const PlayerLogin& login, const std::string& identity);
    /// Logs a secondary player out, and tells the client.
    void log_out_secondary(Connection& player, const Goodbye& goodbye);
    void set_away(const PresenceChange& change);

    /// Drops the packet unless the player is logged in and has not been kicked.
    void receive_packet(std::span<const std::uint8_t> packet, NetTime now);
    bool expects(const SyncReply& reply) const { return outstanding_sync_ && reply.number == sync_number_; }
    /// Whether it answers a sync that was taken as loaded without it, ahead of a reload.
    [[nodiscard]] bool is_late(const SyncReply& reply) const { return reply.number <= assumed_sync_number_; }
    /// Records the outstanding sync as loaded. Returns whether that brought the client into the current world.
    bool complete_sync(const SyncReply& reply);
    /// The authority has restarted.
    void on_restarted();

    /// Tells the authority whether the client can read packets, and how much its transport takes.
    void update_flow();
    /// Sends the refusals of requests, the first-view notice and the next sync, when they are due.
    Result<void> send_control_messages();
    bool has_unacked_calls() const;
    /// Resends the unacked reliable calls as reliable messages, ahead of a goodbye or a reload.
    void send_last_calls();

    /// A client that is away cannot load, so its load time-out starts again.
    void restart_load_timeout();
    /// Fails if the client is late with its hello or with a load.
    Result<void> check_timeout() const;
    /// Whether the client is present, has loaded everything, and has acked everything.
    bool is_settled() const;

private:
    bool is_in_current_world() const { return is_logged_in() && loaded_.world == context_.syncs.stamp().world; }
    bool has_current_classes() const { return loaded_.classes == context_.syncs.stamp().classes; }
    [[nodiscard]] bool has_current_epoch() const { return loaded_.epoch == context_.syncs.stamp().epoch; }
    [[nodiscard]] bool has_level_changes() const {
        return is_logged_in() && context_.authority.has_level_changes(*connection_);
    }
    [[nodiscard]] bool has_loaded_all() const {
        return !outstanding_sync_ && loaded_ == context_.syncs.stamp() && !has_level_changes();
    }
    /// The world that the next sync should name, if one can be sent now. It may be the world that the client has.
    std::optional<std::uint32_t> world_to_sync() const;
    Result<void> send_sync(std::uint32_t world);
    void send_refused_requests();

    const SessionContext& context_;
    PeerId peer_;
    State state_ = State::awaiting_hello;
    std::string address_;
    TrafficMeter traffic_;
    std::optional<NetTime> deadline_;  ///< For the hello, or for loading what the client lacks.

    // From `loading` on.
    std::string name_;
    std::string identity_;
    KeyValues login_options_;
    std::uint32_t connection_id_ = 0;
    std::uint32_t sync_number_ = 0;
    std::uint32_t assumed_sync_number_ = 0;
    std::uint64_t first_packet_ = 0;  ///< See `SyncReply`.
    std::optional<SyncStamp> outstanding_sync_;
    SyncStamp loaded_;
    SecondaryRequests secondary_requests_;

    // From `playing` on.
    Connection* connection_ = nullptr;
    /// They wait for the end of the tick, so that many refusals cost the client few of its messages per second.
    std::vector<RefusedRequest> refused_requests_;
    NetTime away_since_{};
    std::size_t send_room_ = Transport::unlimited_room;
    bool is_paused_ = false;
    bool has_sent_first_view_ = false;
    bool holds_calls_ = false;  ///< From a reload until the commit that shows the client their targets again.
};

}  // namespace sheaf::detail
