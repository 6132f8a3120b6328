#include "game/match_session.hpp"
#include "game/replay_session.hpp"
#include "module.hpp"
#include "window/window.hpp"

#include <sheaf/host/program.hpp>

namespace arena::play {
namespace {

/// One of the two, and the session that shows it.
struct Show {
    std::optional<sheaf::Client> client;
    std::optional<sheaf::ReplayPlayer> player;
    std::unique_ptr<Session> session;
};

int present(Show& show) {
    Window window;
    run_frames([&](sheaf::Seconds delta) { return window.show_frame(*show.session, delta); });
    if (show.player && show.player->failure()) throw std::runtime_error(*show.player->failure());
    // The client has logged the reason.
    const bool has_failed = show.client && show.client->disconnection().value_or(sheaf::Disconnection{}).is_failure();
    return has_failed ? sheaf::program::exit_failure : sheaf::program::exit_success;
}

int run_arena(int argc, char** argv) {
    sheaf::program::CommandLine line("sheaf-arena", "Plays the arena in a window, or shows a replay of it.");
    sheaf::ClientOptions options{.modules = {arena_module()}};
    std::optional<std::string> replay;
    line.add_joining_flags(options.host, options.port, options.websocket_url, options.player_name);
    line.add_link_flag(options.link);
    const auto read_replay = [&replay](const std::string& file) { replay = file; };
    line.add_option("--replay", "FILE", read_replay, "Show this file instead of joining a server");
    line.excludes("--replay", {"--connect", "--name", "--link"});

    const auto start = [&] {
        auto show = std::make_unique<Show>();
        if (replay) {
            show->player.emplace(sheaf::ReplayOptions{.file = *replay, .modules = options.modules});
            show->session = std::make_unique<ReplaySession>(*show->player);
        } else {
            show->session = std::make_unique<MatchSession>(show->client.emplace(options));
        }
        return show;
    };
    return line.run(argc, argv, start, present);
}

}  // namespace
}  // namespace arena::play

int main(int argc, char** argv) {
    return arena::play::run_arena(argc, argv);
}
