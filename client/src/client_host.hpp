#pragma once

#include "sync_follower.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/net/detail/resumable_transport.hpp>
#include <sheaf/host/host_files.hpp>
#include <sheaf/host/host_link.hpp>
#include <sheaf/host/traffic_meter.hpp>

namespace sheaf::detail {

/// All that is behind a `Client`: its parts, and the order in which a tick uses them.
class ClientHost {
public:
    ClientHost(ClientOptions options, HostWiring wiring);
    ClientHost(const ClientHost&) = delete;
    ClientHost& operator=(const ClientHost&) = delete;
    ~ClientHost();

    /// By default, for one of the server's ticks.
    void tick(std::optional<Seconds> delta);
    void wait_for_tick();
    void set_paused(bool paused) { is_paused_ = paused; }
    void leave();
    std::string dump();

    const ClientOptions& options() const { return options_; }
    Engine& engine() { return engine_; }
    /// Null until the welcome.
    const Proxy* proxy() const { return proxy_.get(); }
    ClientState state() const { return state_; }
    const std::optional<Disconnection>& disconnection() const { return disconnection_; }
    std::uint32_t connection_id() const { return connection_id_; }

    Signal<GameInstance&> game_started;
    Signal<ClientState> state_changed;

private:
    /// Leaves with a fault if `action` throws.
    void guard(FunctionRef<void()> action);
    void receive();
    void send();
    void note_presence(const PresenceChange& change);
    bool has_world() const { return follower_ && follower_->has_world(); }

    void handle(const TransportEvent& event);
    void handle_packet(std::span<const std::uint8_t> packet);
    void handle_message(const ControlMessage& message);
    /// Takes a message that answers a try to reconnect.
    void handle_refusal(const std::optional<ControlMessage>& message);
    void handle_goodbye(const Goodbye& goodbye);
    void start_game(const Welcome& welcome);
    void follow(const Sync& sync);
    void check_handshake_time();

    void trace_connection(std::string_view state, std::uint64_t tick) const;
    /// Tells the server why, and ends.
    void hang_up(DisconnectCause cause, const std::string& reason);
    void end(Disconnection disconnection);

    ClientOptions options_;
    HostFiles files_;
    HostLink link_;
    TrafficMeter traffic_;
    Engine engine_;
    std::unique_ptr<Proxy> proxy_;
    std::optional<SyncFollower> follower_;

    ClientState state_ = ClientState::connecting;
    std::optional<Disconnection> disconnection_;
    std::uint64_t first_packet_;
    std::uint32_t connection_id_ = 0;
    Seconds tick_interval_{1.0 / 60};
    /// For the server's next step in the handshake; nothing until this client has reached the server.
    std::optional<NetTime> answer_deadline_;
    /// A fault that answered a try to reconnect. It may be that try's alone, such as a claim that came too late, so it
    /// counts only if the server then says that the player's place is gone.
    std::optional<Goodbye> held_goodbye_;
    bool is_reconnecting_ = false;
    bool is_paused_ = false;
    bool must_leave_ = false;
    bool is_busy_ = false;
};

}  // namespace sheaf::detail
