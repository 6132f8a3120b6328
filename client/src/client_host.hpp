#pragma once

#include "secondary_logins.hpp"
#include "sync_follower.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/host/host_files.hpp>
#include <sheaf/host/host_loop.hpp>
#include <sheaf/host/traffic_meter.hpp>
#include <sheaf/net/detail/resumable_transport.hpp>
#include <sheaf/observers/tracers.hpp>

namespace sheaf::detail {

/// The implementation of `Client`. It owns the parts, runs them in order each tick, and does the client's side of the
/// handshake (docs/handshake.md).
class ClientHost {
public:
    ClientHost(ClientOptions options, HostWiring wiring);
    ~ClientHost();

    /// `delta` defaults to the server's tick interval.
    void tick(std::optional<Seconds> delta);
    void wait_for_tick();
    void set_paused(bool paused) { is_paused_ = paused; }
    void leave();
    std::string dump();

    const ClientOptions& options() const { return options_; }
    Engine& engine() { return engine_; }
    /// Null until the welcome.
    const Proxy* proxy() const { return proxy_.get(); }
    ClientState state() const;
    const std::optional<Disconnection>& disconnection() const { return disconnection_; }
    std::uint32_t connection_id() const { return connection_id_; }
    [[nodiscard]] bool has_settled_logins() const { return !secondaries_ || secondaries_->is_settled(); }

    Signal<GameInstance&> game_started;
    Signal<ClientState> state_changed;

private:
    /// A session goes through these in order, one step at a time, except that it can end from any of them.
    /// Reconnecting leaves the state unchanged.
    enum class SessionState : std::uint8_t {
        connecting,        ///< Until the transport has connected. The client then sends its hello.
        awaiting_welcome,  ///< Until the `Welcome`, which creates the game and the proxy.
        loading,           ///< It follows syncs until the server sends `Joined`.
        playing,
        ended,  ///< `disconnection_` says why.
    };

    void advance_to(SessionState next);
    bool has_ended() const { return session_ == SessionState::ended; }
    bool has_world() const { return follower_ && follower_->has_world(); }

    /// Disconnects with a fault if `step` throws, or if the engine has failed by its end.
    void run_step(FunctionRef<void()> step);
    void receive();
    void send();

    void handle(const TransportEvent& event);
    void handle(const PresenceChange& change);
    void handle_packet(std::span<const std::uint8_t> packet);
    void handle_message(std::span<const std::uint8_t> bytes);
    /// Handles the news of a player's login or first view. Returns false if it is out of turn, or another message.
    bool handle_progress(const ControlMessage& message);
    void handle_welcome(const Welcome& welcome);
    void handle_sync(const Sync& sync);
    /// Replaces the modules that the server has, and ends all that came from it.
    [[nodiscard]] Result<void> follow_reload(const Sync& sync);
    void handle_refusals(const RefusedRequests& refused);
    void handle_goodbye(const Goodbye& goodbye);

    /// Creates the proxy, with its trace.
    void start_proxy(double tick_rate);
    /// Sends the server a goodbye with the reason, and ends the session.
    void disconnect(DisconnectCause cause, const std::string& reason);
    void end(Disconnection disconnection);

    ClientOptions options_;
    HostFiles files_;
    HostLoop loop_;
    TrafficMeter traffic_;
    Engine engine_;
    std::unique_ptr<ProxyObserver> tracer_;
    std::unique_ptr<Proxy> proxy_;
    std::optional<SyncFollower> follower_;
    std::optional<SecondaryLogins> secondaries_;

    SessionState session_ = SessionState::connecting;
    std::optional<Disconnection> disconnection_;
    std::uint64_t first_packet_;
    std::uint32_t connection_id_ = 0;
    std::uint32_t epoch_ = 0;
    std::uint64_t first_packet_of_epoch_ = 0;
    Seconds tick_interval_{1.0 / 60};
    NetTime join_deadline_ = NetTime::max();  ///< For the server's next step in the handshake.
    /// A fault that the server sent in answer to a resume attempt. It may concern only that attempt, as when the
    /// request came too late. So it becomes the reason for the end only if the server then ends the session.
    std::optional<Goodbye> deferred_goodbye_;
    bool is_reconnecting_ = false;
    bool is_paused_ = false;
    bool must_leave_ = false;
};

}  // namespace sheaf::detail
