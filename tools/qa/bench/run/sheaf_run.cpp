#include "run/sheaf_run.hpp"

#include "run/relay.hpp"
#include "run/sheaf_sides.hpp"

#include <fmt/format.h>

#include <iostream>
#include <optional>

namespace sheaf::bench {
namespace {

void show_phase(Progress& progress, const Plan& plan, const Board& board) {
    switch (board.phase.load()) {
        case Phase::spawning: return progress.show("spawning");
        case Phase::joining: return progress.show("joining", board.clients_joined, plan.scene.clients);
        case Phase::warming_up: return progress.show("warming up");
        case Phase::measuring: return progress.show("measuring", board.ticks_moved - plan.warm_up_ticks, plan.ticks);
        case Phase::finishing: return progress.show("checking the clients");
    }
}

}  // namespace

void log_only_trouble(LogLevel level, std::string_view message) {
    if (level >= LogLevel::warning) std::cerr << fmt::format("{}\n", message);
}

SheafRun run_sheaf(const Plan& plan, Progress progress) {
    const auto board = make_process_shared<Board>();
    Child server("the server", [&] { play_server(plan, *board); });
    wait_until([&] {
        show_phase(progress, plan, *board);
        return server.has_ended() || board->phase >= Phase::joining;
    });

    std::optional<Relay> relay;
    if (plan.link_of(0) != LinkSpec{}) {
        relay.emplace(board->port, [&](std::uint32_t client) { return plan.link_of(client); });
    }
    Child clients("the clients", [&] { play_clients(plan, *board, relay ? relay->port() : board->port.load()); });

    const Phase profiled_from = plan.scene.is_join() ? Phase::joining : Phase::warming_up;
    std::optional<Child> profiler;
    wait_until([&] {
        show_phase(progress, plan, *board);
        if (relay) relay->check();
        if (!plan.profiler.empty() && !profiler && board->phase >= profiled_from) {
            profiler.emplace("the profiler",
                             [&] { qa::exec({"sh", "-c", fmt::format("exec {} {}", plan.profiler, server.id())}); });
        }
        if (profiler && board->phase == Phase::finishing) profiler->interrupt();
        const bool is_profiling = profiler && !profiler->has_ended();
        return have_ended({&clients, &server}) && !is_profiling;
    });
    return board->result;
}

}  // namespace sheaf::bench
