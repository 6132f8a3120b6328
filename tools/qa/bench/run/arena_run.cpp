#include "run/arena_run.hpp"

#include "run/child.hpp"
#include "run/meter.hpp"
#include "run/sheaf_sides.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/core/object/module.hpp>
#include <sheaf/server/server.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <stdexcept>
#include <thread>

SHEAF_DECLARE_MODULE(arena);

namespace sheaf::bench {
namespace {

struct ArenaBoard {
    std::atomic<std::uint16_t> port = 0;
    std::atomic<std::uint32_t> ticks_played = 0;
    Usage usage;
};

[[noreturn]] void play_arena_server(const Plan& plan, ArenaBoard& board) {
    Server server({.modules = {arena_module()},
                   .port = 0,
                   .max_clients = plan.scene.clients,
                   .wait_clients = plan.scene.clients,
                   .trace_file = plan.trace_file,
                   .log_sink = log_only_trouble});
    start_tracing(plan, server);
    board.port = server.port();

    const std::function<void()> tick = [&] { server.tick(); };
    const auto play_while = [&](const std::function<bool()>& goes_on) {
        Meter meter(plan.ticks);
        do {
            meter.time_tick(tick);
            board.ticks_played = static_cast<std::uint32_t>(server.tick_number());
            server.wait_for_tick();
            if (const std::optional<std::string>& failure = server.failure()) throw std::runtime_error(*failure);
        } while (goes_on());
        return meter.read();
    };
    play_while([&] { return server.tick_number() < plan.warm_up_ticks; });
    board.usage = play_while([&] { return server.tick_number() < plan.warm_up_ticks + plan.ticks; });
    server.finish();
    play_while([&] { return server.state() != ServerState::stopped; });
    end_child();
}

[[noreturn]] void play_arena_bots(const Plan& plan, std::uint16_t port) {
    std::deque<Client> bots;
    for (std::uint32_t bot = 0; bot < plan.scene.clients; ++bot) {
        bots.emplace_back(ClientOptions{.modules = {arena_module()},
                                        .port = port,
                                        .player_name = fmt::format("bot{}", bot),
                                        .is_bot = true,
                                        .log_sink = log_only_trouble});
    }
    const auto has_left = [](const Client& bot) {
        const auto& end = bot.disconnection();
        if (end && end->is_failure()) throw std::runtime_error(bot.player_name() + " was lost: " + end->reason);
        return end.has_value();
    };
    while (std::ranges::count_if(bots, has_left) < std::ssize(bots)) {
        for (Client& bot : bots) bot.tick();
        if (bots.front().disconnection()) std::this_thread::sleep_for(tick_interval);
        bots.front().wait_for_tick();
    }
    end_child();
}

}  // namespace

Usage run_arena(const Plan& plan, Progress progress) {
    const auto board = make_process_shared<ArenaBoard>();
    Child server("the server", [&] { play_arena_server(plan, *board); });
    wait_until([&] { return server.has_ended() || board->port != 0; });
    Child bots("the bots", [&] { play_arena_bots(plan, board->port); });
    wait_until([&] {
        progress.show("playing", board->ticks_played, plan.warm_up_ticks + plan.ticks);
        return have_ended({&bots, &server});
    });
    return board->usage;
}

}  // namespace sheaf::bench
