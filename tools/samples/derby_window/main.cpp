#include "derby.hpp"
#include "derby_window/window.hpp"

#include <sheaf/host/program.hpp>

int main(int argc, char** argv) {
    sheaf::program::CommandLine line("sheaf-derby", "Plays the derby in a window.");
    sheaf::ClientOptions options{.modules = {derby_module()}};
    line.add_joining_flags(options.host, options.port, options.websocket_url, options.player_name);
    line.add_link_flag(options.link);
    line.add_flag("--bot", options.is_bot, "Watch a bot drive");

    const auto start = [&] { return std::make_unique<sheaf::Client>(options); };
    const auto play = [](sheaf::Client& client) {
        derby::Window window;
        screen::run_frames([&](sheaf::Seconds delta) { return window.show_frame(client, delta); });
        // The client has logged the reason.
        const bool has_failed = client.disconnection().value_or(sheaf::Disconnection{}).is_failure();
        return has_failed ? sheaf::program::exit_failure : sheaf::program::exit_success;
    };
    return line.run(argc, argv, start, play);
}
