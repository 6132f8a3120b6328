#include "run/meter.hpp"
#include "run/sheaf_sides.hpp"
#include "scene/game.hpp"
#include "scene/stage.hpp"

#include <sheaf/server/server.hpp>

#include <algorithm>
#include <functional>
#include <stdexcept>

namespace sheaf::bench {
namespace {

/// Runs the loop of Sheaf's manual for as long as `goes_on`, and measures it.
Usage run_ticks(Server& server, const Plan& plan, const std::function<bool()>& goes_on,
                const std::function<void()>& gameplay = {}) {
    const std::function<void()> tick = [&] {
        if (gameplay) gameplay();
        server.tick();
    };
    Meter meter(plan.ticks);
    do {
        meter.time_tick(tick);
        server.wait_for_tick();
        if (server.failure()) throw std::runtime_error(*server.failure());
    } while (goes_on());
    return meter.read();
}

}  // namespace

void play_server(const Plan& plan, Board& board) {
    ServerOptions options{
        .modules = {walkers_module()}, .port = 0, .trace_file = plan.trace_file, .log_sink = log_only_trouble};
    options.max_clients = std::max<std::size_t>(options.max_clients, plan.scene.clients);
    Server server(options);
    Stage stage(plan.scene, server);
    // This tick takes in the new actors, which is no part of a join.
    server.tick();

    SheafRun& result = board.result;
    board.port = server.port();
    if (plan.scene.is_join()) board.first_tick = 0;
    board.phase = Phase::joining;
    result.work_before = server.counters();
    result.server =
        run_ticks(server, plan, [&] { return board.clients_joined < plan.scene.clients || !server.is_settled(); });

    if (!plan.scene.is_join()) {
        const auto move = [&] {
            stage.move();
            board.ticks_moved = stage.ticks_moved();
        };
        board.phase = Phase::warming_up;
        run_ticks(server, plan, [&] { return stage.ticks_moved() < plan.warm_up_ticks; }, move);
        board.first_tick = server.tick_number();
        board.phase = Phase::measuring;
        result.work_before = server.counters();
        result.server =
            run_ticks(server, plan, [&] { return stage.ticks_moved() - plan.warm_up_ticks < plan.ticks; }, move);
    }
    result.work_after = server.counters();
    if (result.server.traffic.sent.bytes < result.work_after.bytes_sent - result.work_before.bytes_sent) {
        throw std::runtime_error("it sent bytes by a system call that is not counted");
    }

    board.phase = Phase::finishing;
    server.finish();
    run_ticks(server, plan, [&] { return server.state() != ServerState::stopped; });
    end_child();
}

}  // namespace sheaf::bench
