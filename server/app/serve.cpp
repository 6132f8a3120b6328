#include "serve.hpp"

#include "monitor.hpp"

#include <sheaf/net/detail/platform.hpp>
#include <sheaf/server/server.hpp>

#include <iostream>
#include <optional>
#include <string>

namespace sheaf::program {
namespace {

/// After a signal, how long clients get to ack the last state.
constexpr Seconds interrupt_patience{2};
/// So that a flood of input cannot hold up the game.
constexpr int most_commands_per_tick = 64;

void answer_console(Server& server, detail::LineReader& input) {
    for (int count = 0; count < most_commands_per_tick; ++count) {
        const std::optional<detail::InputLine> line = input.poll();
        if (!line) return;
        std::cout << (line->too_long ? "error: that line is too long\n" : server.execute(line->text).text)
                  << std::flush;
    }
}

}  // namespace

void serve(Server& server, Monitor* monitor) {
    detail::LineReader input;
    std::optional<Seconds> interrupted_at;
    while (server.state() != ServerState::stopped) {
        if (detail::stop_requested()) {
            if (!interrupted_at) {
                interrupted_at = detail::steady_now();
                server.engine().log().info("finishing the match on " + std::string(detail::stop_signal_name()));
            }
            server.finish();
            if (detail::steady_now() - *interrupted_at > interrupt_patience) server.stop();
        }
        answer_console(server, input);
        server.tick();
        if (monitor != nullptr) monitor->after_tick(server);
        server.wait_for_tick();
    }
}

}  // namespace sheaf::program
