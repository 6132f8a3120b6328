#pragma once

#include <sheaf/client/client_options.hpp>
#include <sheaf/client/export.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/replication/work_counters.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace sheaf {

namespace detail {
struct HostWiring;
class ClientHost;
}  // namespace detail

/// A client goes through these in order, and may skip `connected`.
enum class ClientState : std::uint8_t {
    connecting,    ///< Shaking hands or loading the first level.
    connected,     ///< Logged in. It stays so through travel, and while it reconnects.
    disconnected,  ///< For good. The world stays as it was until the client is destroyed.
};

enum class DisconnectCause : std::uint8_t {
    match_ended,
    left,     ///< This client chose to.
    refused,  ///< By the server, or because the two sides' versions, classes, levels or features differ.
    kicked,
    timed_out,  ///< The server went silent, or was never there.
    fault,      ///< Either side broke the protocol, reached a limit or failed.
};

/// How a match ended for one client.
struct Disconnection {
    DisconnectCause cause = DisconnectCause::left;
    /// One line to show the player.
    std::string reason;

    bool is_failure() const { return cause != DisconnectCause::match_ended && cause != DisconnectCause::left; }
};

/// One player's side of one match. It reconnects by itself if the connection is lost. Once disconnected, make another.
/// It must stay on one thread at a time.
///
///     while (client.state() != ClientState::disconnected) {
///         client.tick();
///         client.wait_for_tick();
///     }
class SHEAF_CLIENT_API Client {
public:
    /// Starts to connect. Throws `std::invalid_argument` for a bad option or file and `std::runtime_error` for a
    /// host that cannot be found, with one line that names the cause.
    explicit Client(ClientOptions options);
    /// For `sheaf::testing`.
    Client(ClientOptions options, detail::HostWiring wiring);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    /// Leaves if it is still connected. It may block for 2 s while the server is told, or 6 s with unacked calls.
    ~Client();

    /// Applies what the server sent, advances the game by one of the server's ticks, and sends acks and calls.
    /// An exception ends only the gameplay callback that threw it. After any other, as from a level that cannot be
    /// built, the client leaves with a fault, and the exception is rethrown.
    void tick();
    /// The same for a loop with a pace of its own, which should be no slower than the server's.
    void tick(Seconds delta);
    /// Sleeps until the next tick is due, and meanwhile applies what arrives: callbacks may run, and throw.
    void wait_for_tick();

    /// While paused, no game time passes here. What the server sends is still applied and acked.
    void set_paused(bool paused);
    /// Disconnects and tells the server: at once, or at the end of the tick if called from inside one. Reliable calls
    /// that are still unacked go ahead of the goodbye. Further ticks, or the destructor, finish delivering them.
    void leave();

    ClientState state() const;
    /// Set once the state is `disconnected`.
    const std::optional<Disconnection>& disconnection() const;
    const std::string& player_name() const;
    /// The server's id for this client. It is 0 until the server has answered.
    std::uint32_t connection_id() const;
    /// The newest server tick that a packet has carried.
    std::uint64_t server_tick() const;
    /// The connection as this side measures it.
    ConnectionStats stats() const;
    /// Exact counts of the work of replication, for tests and benchmarks. A client counts `references_visited` alone.
    WorkCounters counters() const;
    /// Whether it has its first view of the world, and the server has acked every reliable call and answered
    /// every request and every login or logout of a secondary player.
    bool is_settled() const;

    Engine& engine() const;
    /// Null until `game_started`.
    GameInstance* game() const;
    /// Null until the first level has loaded.
    World* world() const;

    /// What this client holds of the server's objects, as JSON.
    std::string dump_state() const;
    /// The Manager graph, as the server console's `tree` shows it.
    std::string tree() const;

    /// The server has answered, and the game and its local player exist. The level comes next.
    Signal<GameInstance&>& game_started();
    /// Emitted with each new state.
    Signal<ClientState>& state_changed();

private:
    std::unique_ptr<detail::ClientHost> host_;
};

}  // namespace sheaf
