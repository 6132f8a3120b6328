#include "flags.hpp"
#include "monitor_flags.hpp"
#include "serve.hpp"

#include <sheaf/server/server.hpp>

#include <memory>

namespace sheaf::program {
namespace {

int run_server(int argc, char** argv) {
    CLI::App app("Runs a match as its authority. Type help on standard input for the console's commands.",
                 "sheaf-server");
    ServerOptions options;
    CommonFlags flags;
    add_common_flags(app, options, flags);
    add_server_flags(app, options);
    MonitorOptions monitoring;
    add_monitor_flags(app, monitoring);

    std::unique_ptr<Monitor> monitor;
    const auto start = [&] {
        // First, so that a busy address leaves the output files alone.
        monitor = start_monitor(monitoring);
        options.modules = load_modules(flags.module_files);
        return std::make_unique<Server>(options);
    };
    return run(app, argc, argv, start, [&](Server& server) {
        if (options.net_mode != NetMode::standalone) {
            std::cout << "listening on " << options.bind_address << ':' << server.port() << '\n' << std::flush;
        }
        if (monitoring.metrics) {
            std::cout << "metrics on " << monitoring.metrics->host << ':' << monitor->metrics_port() << '\n'
                      << std::flush;
        }
        serve(server, monitor.get());
        if (flags.print_tree) std::cout << server.tree() << std::flush;
        return server.failure() ? exit_failure : exit_success;
    });
}

}  // namespace
}  // namespace sheaf::program

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a mistake in the flags' set-up throws
    return sheaf::program::run_server(argc, argv);
}
