#pragma once

#include <sheaf/server/server.hpp>
#include <sheaf/testing/export.hpp>
#include <sheaf/testing/match_client.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::testing {

/// How to set up a `Match`. Members without a comment mean the same as in `ServerOptions`.
struct MatchOptions {
    // These four apply to the clients too.
    std::vector<ModuleDefinition> modules{};
    std::vector<std::string> content_dirs{};
    /// A name or a file. Empty means the first of `levels`, else the modules' default level, else an empty one.
    std::string level{};
    /// Levels made in code.
    std::vector<LevelDescription> levels{};

    NetMode net_mode = NetMode::dedicated_server;
    double tick_rate = 30;
    /// The bandwidth budget for each client.
    std::size_t bytes_per_second = ServerOptions().bytes_per_second;
    /// For both directions of each client's link.
    LinkSpec link{};
    /// For the game and for the links. The same seed and the same steps give the same match.
    std::uint64_t seed = 0;
    /// The number of each side's first packet.
    std::uint64_t first_packet = 1;
    /// Whether each side keeps a trace in memory. A large match is faster without.
    bool trace = true;
    /// Called last, and may change any of the server's options.
    std::function<void(ServerOptions&)> configure_server{};
    /// The server's. The match is the same for any number.
    std::size_t threads = 1;

    /// For the clients too.
    KeyValues settings{};
    /// For the clients too. A gameplay mistake then throws, from the constructor or from the call that stepped its
    /// side.
    bool strict = false;
    /// For the local player alone.
    KeyValues login{};
    bool profile = false;

    std::string save_file{};
    /// To test a restart, give the next match the same `make_memory_save_store()`.
    std::shared_ptr<SaveStore> save_store{};
    Seconds autosave_interval = ServerOptions().autosave_interval;

    std::size_t max_players_per_client = ServerOptions().max_players_per_client;
    /// Beside the local player.
    std::vector<LocalLogin> secondary_players{};
};

/// How one client differs from the rest.
struct JoinOptions {
    /// If empty, the match's value applies. The same holds for `link` and `settings`. A client with modules of its own
    /// gets no new build from `Match::reload`.
    std::optional<std::vector<ModuleDefinition>> modules{};
    std::optional<LinkSpec> link{};
    bool is_bot = false;
    /// Called last, and may change any of the client's options.
    std::function<void(ClientOptions&)> configure_client{};
    std::optional<KeyValues> settings{};
    KeyValues login{};
    std::vector<LocalLogin> secondary_players{};
};

/// A `Server` and any number of `Client`s, linked in memory. All but the sockets and the clock is the real code.
/// Each side outlives an exception in a gameplay callback, as in a real match, but the call that stepped it then
/// throws, so that the test fails. One from after the last step comes out of the destructor.
class SHEAF_TESTING_API Match {
public:
    static constexpr std::size_t default_max_steps = 10'000;

    /// Starts the server, and throws as its constructor does.
    explicit Match(MatchOptions options = {});
    Match(const Match&) = delete;
    Match& operator=(const Match&) = delete;
    ~Match() noexcept(false);

    /// The real server. The next three are its side of the game.
    Server& server() const;
    Engine& engine() const { return server().engine(); }
    GameInstance& game() const { return server().game(); }
    World& world() const { return server().world(); }
    /// The server's trace, a JSON record a line.
    const std::vector<std::string>& trace() const;
    /// The server's log, with lines such as `info: ada joined ...`. Nothing is printed.
    const std::vector<std::string>& log() const;
    /// Whether a line of `log` holds `text`.
    bool has_logged(std::string_view text) const;

    /// Adds a client and steps until it is connected or has failed to. The result lives as long as the match.
    /// Throws `std::logic_error` in a standalone match.
    MatchClient& join(std::string_view name, const JoinOptions& options = {});
    /// The same without stepping, so that a test can take hold of the very first packets.
    MatchClient& begin_join(std::string_view name, const JoinOptions& options = {});
    /// Every client that has joined or tried to, oldest first.
    std::vector<MatchClient*> clients() const;

    /// As `Server::reload`. The clients follow with the same definition as the match steps, and later ones start with
    /// it.
    [[nodiscard]] Result<void> reload(const ModuleDefinition& rebuilt);

    /// In each step one tick's time passes, the server ticks, and then each client does.
    /// On a perfect link, what the server sends in a step arrives in that step, and the ack in the next.
    void step(std::size_t count = 1);
    /// The same with no client ticking. `MatchClient::step` is its counterpart.
    void step_server(std::size_t count = 1);
    /// Steps until `condition` holds, which may be at once. False if it still does not after `max_steps`.
    [[nodiscard]] bool step_until(const std::function<bool()>& condition, std::size_t max_steps = default_max_steps);

    /// Steps until all is acked both ways, and no client is joining or leaving. Throws `std::runtime_error` if that
    /// does not happen, or if meanwhile a client is lost to a fault or to a time-out that `cut` does not explain.
    /// A strict match also loses one that cannot follow the server to a level, a feature or a rebuilt module.
    void settle(std::size_t max_steps = default_max_steps);
    /// The same with gameplay paused on every side meanwhile, for a game that never stops writing.
    void settle_paused(std::size_t max_steps = default_max_steps);

    /// How the connected clients' dumps differ from the server's, a sentence each; empty if all are equal.
    /// A client that was lost as `settle` describes is a difference too.
    std::vector<std::string> differences() const;

private:
    std::unique_ptr<detail::MatchParts> parts_;
};

}  // namespace sheaf::testing
