#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/core/base/log.hpp>
#include <sheaf/core/base/result.hpp>
#include <sheaf/core/object/module.hpp>
#include <sheaf/core/world/level.hpp>
#include <sheaf/core/world/local_player.hpp>
#include <sheaf/net/keys.hpp>
#include <sheaf/net/link_spec.hpp>
#include <sheaf/net/transport.hpp>
#include <sheaf/replication/limits.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

/// A `Client`'s configuration. Set members by name: later versions add more.
struct ClientOptions {
    /// Loaded in this order.
    std::vector<ModuleDefinition> modules{};
    /// Folders with levels, features and tables, searched before the modules' own.
    std::vector<std::string> content_dirs{};
    /// Levels made in code. The server's level is looked for here first.
    std::vector<LevelDescription> levels{};

    /// A host name or an IPv4 address.
    std::string host = "127.0.0.1";
    std::uint16_t port = 7777;
    /// The client joins no server with another key. Empty means the one in the join token, else any.
    std::optional<PublicKey> server_key{};
    /// From `make_join_token`, for a server that asks for one.
    std::string join_token{};
    /// 1 to 64 bytes of UTF-8 without control characters. Empty means `player-` and random digits.
    std::string player_name{};
    /// Whether the game should play by itself.
    bool is_bot = false;
    /// Becomes `EngineOptions::seed`.
    std::uint64_t seed = 0;

    /// The most that this client may send.
    std::size_t bytes_per_second = std::size_t{256} << 10U;
    /// Its sustained rate of RPCs; past that, `call` returns `full`. It must not be above the server's.
    std::size_t calls_per_second = limits::calls_per_second;
    /// The objects, exported names and targets of pending references that the server may make it keep track of.
    std::size_t max_objects = limits::known_objects;
    /// Simulated network conditions for what this client sends.
    LinkSpec link{};
    /// How long a server that has accepted the connection may leave the handshake unanswered.
    Seconds join_timeout{30};

    /// Empty means no trace. A name that ends in `.zst` compresses it.
    std::string trace_file{};
    /// What the trace keeps, as in `conn=ada,class=Pickup,actor=Door`. Empty means all.
    std::string trace_filter{};
    /// Written at the disconnection, before anything is torn down. Empty means no dump.
    std::string dump_file{};
    /// Empty means standard error.
    LogSink log_sink{};

    /// Joins over WebSocket, as in `ws://example.com:7778`, and not at `host` and `port`.
    std::string websocket_url{};
    /// Joins over the game's own transport instead. It is called again for each attempt to reconnect.
    TransportFactory transport{};

    /// For `Engine::setting`, on this side alone.
    KeyValues settings{};
    /// Becomes `EngineOptions::strict`.
    bool strict = false;
    /// For the server's `LoginRequest::options` and `Connection::login_options`. `check_key_values` has their limits.
    KeyValues login{};
    /// Gives the new build of a module that the server has reloaded. Empty means that its file is read again.
    std::function<Result<ModuleDefinition>(std::string_view name)> find_rebuilt_module{};
    /// Further players, who log in right after the primary one. See `GameInstance::log_in_local_player`.
    std::vector<LocalLogin> secondary_players{};
};

}  // namespace sheaf
