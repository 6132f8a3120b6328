#include "soak.hpp"

#include <sheaf/host/program.hpp>

#include <CLI/CLI.hpp>

#include <string>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a mistake in the flags' set-up throws
    sheaf::program::CommandLine line(
        "sheaf-soak",
        "Plays the arena over UDP on loopback with bots that leave, vanish and lose their links. Fails "
        "unless the server's heap stays flat and every bot ends with the server's state.");
    CLI::App& app = line.app();
    sheaf::soak::SoakOptions options;
    const auto add_time = [&](const std::string& flag, sheaf::Seconds& time, const std::string& help) {
        app.add_option_function<double>(
               flag, [&time](double seconds) { time = sheaf::Seconds(seconds); }, help)
            ->check(CLI::Range(0.1, 86'400.0));
    };
    add_time("--seconds", options.length, "How long bots come and go (default: 600)");
    add_time("--stay", options.stay, "A bot's mean seconds of play between two mishaps (default: 30)");
    add_time("--link-timeout", options.link_timeout, "The server's, in seconds (default: 2)");
    add_time("--reconnect-timeout", options.reconnect_timeout, "The server's, in seconds (default: 20)");
    app.add_option("--bots", options.bots, "Bots at a time (default: 64)")->check(CLI::Range(1, 256));
    app.add_option("--loss", options.loss_percent, "Percent of datagrams lost each way (default: 10)")
        ->check(CLI::Range(0.0, 50.0));
    app.add_option("--max-growth", options.max_growth_percent,
                   "Percent that the server's heap may grow in half of the run (default: 2)");
    app.add_option("--server-module", options.server_modules, "A module for the server, beside the arena; repeatable");
    app.add_option("--seed", options.seed, "For the game, the bots' actions and the losses");
    return line.run(argc, argv, [&] { return sheaf::soak::run_soak(options) ? 0 : 1; });
}
