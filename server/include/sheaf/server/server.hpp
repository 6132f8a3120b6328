#pragma once

#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/replication/work_counters.hpp>
#include <sheaf/server/export.hpp>
#include <sheaf/server/server_options.hpp>
#include <sheaf/server/server_stats.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf {

namespace detail {
struct HostWiring;
struct ServerAccess;
class ServerHost;
class TraceBuffer;
}  // namespace detail

/// A server goes through these in order, and may skip some.
enum class ServerState : std::uint8_t {
    waiting,  ///< For `wait_clients`. Players log in, but no game time passes.
    running,
    finishing,  ///< Gameplay is frozen, and clients are sent what they still lack.
    closing,    ///< The goodbyes are on their way.
    stopped,    ///< The port is free. The world stays as it was until the server is destroyed.
};

/// The console's reply to a command.
struct CommandAnswer {
    bool ok = true;
    /// Whole lines. After a mistake it is one line that starts with `error: `.
    std::string text;
};

/// The authority of one match. It must stay on one thread at a time.
///
///     while (server.state() != ServerState::stopped) {
///         server.tick();
///         server.wait_for_tick();
///     }
class SHEAF_SERVER_API Server {
public:
    /// Listens, opens the level and logs in the local player, if there is one. Throws `std::invalid_argument` for a
    /// bad option or file and `std::runtime_error` if it cannot listen, with one line that names the cause.
    explicit Server(ServerOptions options);
    /// For `sheaf::testing`.
    Server(ServerOptions options, detail::HostWiring wiring);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    /// Ends the match if it is still running. It may block for 2 s while clients are told, or 6 s with unacked calls.
    ~Server();

    /// Receives what clients sent, advances the game by one tick's time, and sends what changed.
    /// An exception ends only the gameplay callback that threw it. Any other, as from a level that cannot be built,
    /// ends the match as a failure: clients are told, and the exception is rethrown.
    void tick();
    /// Sleeps until the next tick is due, and meanwhile serves the network: logins and calls may run, and throw.
    void wait_for_tick();
    /// For a loop that has a pace of its own.
    bool is_tick_due() const;

    /// While paused, no game time passes. Clients still join, call and are sent what changes.
    void set_paused(bool paused);
    /// Freezes gameplay, and ends the match once every client has acked everything. Keep ticking until `stopped`.
    void finish();
    /// Ends the match in the next tick. Clients still get their reliable calls, but may lack other changes.
    void stop();

    /// Saves now, and waits until it is stored. Call it between ticks. After an error the store holds the save before,
    /// and the next save tries again. The end of a match saves too, unless the game has failed.
    [[nodiscard]] Result<void> save();
    /// Replaces the loaded module of that name, here and on every client, while the match goes on. After an error the
    /// old one still runs. The console's `reload` does this with the module's file. Call it between ticks.
    [[nodiscard]] Result<void> reload(const ModuleDefinition& rebuilt);
    /// Runs a console command, or one of the game's; `help` lists them. One that is slow, such as `trace save`, runs on
    /// another thread. Its text here is empty, and a later `tick` or the destructor gives it to the `answer_sink`.
    CommandAnswer execute(std::string_view command);
    /// Whether such a command has yet to answer.
    [[nodiscard]] bool has_pending_answers() const;

    ServerState state() const;
    /// Why the match ended badly, if it did, as after `Engine::fail`.
    const std::optional<std::string>& failure() const;
    /// The count of completed gameplay ticks, which is also the number of the running or next one.
    std::uint64_t tick_number() const;
    /// 0 if it does not listen on UDP.
    std::uint16_t port() const;
    /// As in `ws://127.0.0.1:7778`. Empty if it takes no WebSocket clients.
    const std::string& websocket_url() const;
    /// For clients to pin, and for join tokens to name.
    PublicKey public_key() const;
    /// Whether every client has joined, and has acked all up to the end of the last tick.
    bool is_settled() const;

    Engine& engine() const;
    /// Its `connections` are the players, each with its `stats`, and its signals are the login hooks.
    GameInstance& game() const;
    /// Travel replaces it, so ask again after each tick.
    World& world() const;

    /// It visits every actor and client, so call it when a monitor asks and not on each tick.
    ServerStats stats() const;
    /// Exact counts of the work of replication, for tests and benchmarks.
    const WorkCounters& counters() const;
    /// Every replicated object and each client's view, as JSON.
    std::string dump_state() const;
    /// The Manager graph, as the console's `tree` shows it.
    std::string tree() const;

    /// For Sheaf's own tools. Null unless the server keeps one: see `ServerOptions::trace_buffer`.
    [[nodiscard]] std::shared_ptr<const detail::TraceBuffer> trace_buffer() const;

    /// Emitted with each new state.
    Signal<ServerState>& state_changed();

private:
    friend struct detail::ServerAccess;

    std::unique_ptr<detail::ServerHost> host_;
};

}  // namespace sheaf
