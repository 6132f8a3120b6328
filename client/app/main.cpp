#include "access_flags.hpp"
#include <sheaf/host/program.hpp>
#include "replay_mode.hpp"

#include <sheaf/client/client.hpp>

#include <memory>
#include <utility>
#include <variant>

namespace sheaf::program {
namespace {

int play_match(Client& client, bool print_tree) {
    bool is_leaving = false;
    while (client.state() != ClientState::disconnected) {
        client.tick();
        client.wait_for_tick();
        if (detail::stop_requested() && !std::exchange(is_leaving, true)) {
            client.engine().log().info("leaving on " + std::string(detail::stop_signal_name()));
            client.leave();
        }
    }
    if (print_tree && client.world() != nullptr) std::cout << client.tree() << std::flush;
    // The client has logged the reason.
    return client.disconnection().value_or(Disconnection{}).is_failure() ? exit_failure : exit_success;
}

int run_client(int argc, char** argv) {
    CLI::App app("Joins a match and stays until it ends, or plays a recorded one.", "sheaf-client");
    ClientOptions options;
    CommonFlags flags;
    ReplayFlags replay_flags;
    add_common_flags(app, options, flags);
    add_joining_flags(app, options);
    app.add_flag("--bot", options.is_bot, "Let the game play by itself");
    add_access_flags(app, options);
    add_replay_flags(app, replay_flags);

    using Host = std::variant<Client, ReplayRun>;
    const auto start = [&] {
        options.modules = load_modules(flags.module_files);
        if (replay_flags.file) return std::make_unique<Host>(std::in_place_type<ReplayRun>, options, replay_flags);
        return std::make_unique<Host>(std::in_place_type<Client>, options);
    };
    return run(app, argc, argv, start, [&](Host& host) {
        auto* replay = std::get_if<ReplayRun>(&host);
        return replay != nullptr ? replay->play(flags.print_tree)
                                 : play_match(std::get<Client>(host), flags.print_tree);
    });
}

}  // namespace
}  // namespace sheaf::program

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a mistake in the flags' set-up throws
    return sheaf::program::run_client(argc, argv);
}
