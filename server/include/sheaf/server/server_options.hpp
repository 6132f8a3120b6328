#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/core/base/log.hpp>
#include <sheaf/core/object/module.hpp>
#include <sheaf/core/world/level.hpp>
#include <sheaf/core/world/local_player.hpp>
#include <sheaf/net/keys.hpp>
#include <sheaf/net/link_spec.hpp>
#include <sheaf/net/task_system.hpp>
#include <sheaf/net/transport.hpp>
#include <sheaf/replication/limits.hpp>
#include <sheaf/server/save_store.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

/// A console command that runs just before the gameplay of a tick.
struct ScheduledCommand {
    std::uint64_t tick = 0;
    std::string command;
};

/// A `Server`'s configuration. Set members by name: later versions add more.
struct ServerOptions {
    /// Loaded in this order.
    std::vector<ModuleDefinition> modules{};
    /// Folders with levels, features and tables, searched before the modules' own.
    std::vector<std::string> content_dirs{};
    /// A name or a file. Empty means the modules' default level, else an empty one.
    std::string level{};
    /// Levels made in code. They take precedence over files of the same name. Give clients the same list.
    std::vector<LevelDescription> levels{};

    /// Any but `client`.
    NetMode net_mode = NetMode::dedicated_server;
    /// The local player of a listen server or a standalone game.
    std::string player_name = "host";
    /// Whether the game should play by itself for that player.
    bool is_bot = false;

    /// An IPv4 address or `localhost`.
    std::string bind_address = "127.0.0.1";
    /// 0 lets the system choose.
    std::uint16_t port = 7777;
    /// Remote clients and their secondary players, up to 4,000. Any more are refused.
    std::size_t max_clients = 256;
    /// What each client may be sent, unless `Connection::set_bytes_per_second` says otherwise.
    std::size_t bytes_per_second = std::size_t{1} << 20U;
    /// The sustained rate of RPCs allowed from each client. One that exceeds it is dropped, so set clients no higher.
    std::size_t calls_per_second = limits::calls_per_second;
    /// Simulated network conditions for what this server sends.
    LinkSpec link{};

    /// The key that authenticates the server to its clients. Empty means that one is generated.
    std::optional<SecretKey> key{};
    /// If there are any, a client needs a join token that one of them has signed.
    std::vector<PublicKey> token_issuers{};
    /// Join tokens must carry this name. Servers that share a key need different names. At most 255 bytes.
    std::string server_name{};

    /// In Hz, from 1 to 1,000.
    double tick_rate = 30;
    /// Becomes `EngineOptions::seed`.
    std::uint64_t seed = 0;
    /// Tick 0 starts when so many remote clients have joined.
    std::size_t wait_clients = 0;
    /// After so many ticks the server calls `finish`.
    std::optional<std::uint64_t> ticks{};
    /// Those of one tick run in this order.
    std::vector<ScheduledCommand> commands{};

    /// How long a client may take to start the key exchange, and then to say hello.
    Seconds hello_timeout{5};
    /// How long a client may take to load a level or a feature.
    Seconds load_timeout{30};
    /// How long a client may leave packets unacked.
    Seconds ack_timeout{10};
    /// After this much silence either side treats the connection as lost. It must be below `ack_timeout`.
    Seconds link_timeout{5};
    /// How long a player whose connection is lost may take to reconnect. Zero logs them out at once.
    Seconds reconnect_timeout{30};
    /// How long `finish` waits for everything to be acked.
    Seconds finish_timeout{30};

    /// Empty means no trace. A name that ends in `.zst` compresses it.
    std::string trace_file{};
    /// What the trace keeps, as in `conn=ada,class=Pickup,actor=Door`. Empty means all.
    std::string trace_filter{};
    /// Written when the match ends, before anything is torn down. Empty means no dump.
    std::string dump_file{};
    /// Where to save the match as a replay. Empty means nowhere.
    std::string record_file{};
    /// The least game time between a replay's checkpoints, from which a seek starts.
    Seconds checkpoint_interval{10};
    /// Empty means standard error.
    LogSink log_sink{};
    /// Receives the answers to `commands`, and to slow ones. Empty means standard output.
    std::function<void(std::string_view)> answer_sink{};

    /// How many threads pack, encrypt and send, counting the one that calls `tick`: from 1 to 64. Gameplay stays on
    /// that one, and the packets are the same for any number.
    std::size_t threads = 1;
    /// Does that work on the game's own threads instead. `threads` must then be left at 1.
    std::shared_ptr<TaskSystem> task_system{};

    /// False leaves out UDP, and with it `bind_address` and `port`.
    bool listens_on_udp = true;
    /// Where to take WebSocket clients too, as in `0.0.0.0:7778` or `[::1]:0`. Empty means nowhere.
    std::string websocket_address{};
    /// The game's own transports, on which the server listens too. Each is called once, by the constructor.
    std::vector<TransportFactory> transports{};

    /// For `Engine::setting`, on this side alone.
    KeyValues settings{};
    /// Becomes `EngineOptions::strict`.
    bool strict = false;
    /// The local player's login options. See `ClientOptions::login`.
    KeyValues login{};
    /// Whether the profile is on from the start, as after the console's `profile on`.
    bool profile = false;

    /// The save that the server loads, if it exists, and writes as it runs and at the end. Empty means none.
    std::string save_file{};
    /// A store of the game's own, instead of `save_file`.
    std::shared_ptr<SaveStore> save_store{};
    /// The time between saves, in whole ticks and at least one. Zero leaves only `Server::save` and the match's end.
    Seconds autosave_interval{60};
    /// Whether to reload a module whenever its file changes.
    bool watch_modules = false;

    /// How many players one client, or this process, may have logged in, counting its primary one: from 1 to 16.
    std::size_t max_players_per_client = 2;
    /// Further local players of a listen server or a standalone game. See `GameInstance::log_in_local_player`.
    std::vector<LocalLogin> secondary_players{};

    /// How much of the trace to keep in memory, whether or not there is a `trace_file`. Zero keeps none.
    Seconds trace_buffer{0};
    /// The most memory for the ticks in that buffer, and for those that the `trace_file` has yet to get.
    std::size_t trace_buffer_bytes = std::size_t{256} << 20U;
};

}  // namespace sheaf
