#include "run/meter.hpp"
#include "run/send_timer.hpp"
#include "run/sheaf_sides.hpp"
#include "scene/stage.hpp"

#include <sheaf/server/detail/server_access.hpp>
#include <sheaf/server/server.hpp>

#include <enet/enet.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <new>
#include <stdexcept>

namespace sheaf::bench {
namespace {

/// Lets ENet allocate with `operator new`, so that the tally includes its allocations.
void count_enet_allocations() {
    const ENetCallbacks callbacks{.malloc = [](std::size_t bytes) { return operator new(bytes, std::nothrow); },
                                  .free = [](void* memory) { operator delete(memory); }};
    if (enet_initialize_with_callbacks(ENET_VERSION, &callbacks) != 0) throw std::runtime_error("ENet cannot start");
}

/// The server of a run, with its stage.
class MeasuredServer {
public:
    MeasuredServer(const Plan& plan, Board& board)
        : plan_(plan),
          board_(board),
          send_timer_(plan.is_lock_step ? std::make_shared<SendTimer>(plan.threads, plan.ticks) : nullptr),
          server_(options()),
          stage_(plan.scene, server_) {
        start_tracing(plan, server_);
        if (send_timer_) send_timer_->watch(server_);
        // This tick takes in the new actors, which is no part of a join.
        server_.tick();
    }

    void admit_clients() {
        board_.port = server_.port();
        if (plan_.scene.is_join()) board_.first_tick = 0;
        board_.phase = Phase::joining;
        // Inputs flow on every tick, so a server that takes them is never settled.
        measure(false, [&] {
            return board_.clients_joined < plan_.scene.clients || !(plan_.scene.has_managers || server_.is_settled());
        });
    }

    void play_moves() {
        board_.phase = Phase::warming_up;
        run_ticks(true, [&] { return stage_.ticks_moved() < plan_.warm_up_ticks; });
        board_.first_tick = server_.tick_number();
        board_.phase = Phase::measuring;
        measure(true, [&] { return stage_.ticks_moved() - plan_.warm_up_ticks < plan_.ticks; });
    }

    void finish() {
        board_.phase = Phase::finishing;
        // Clients in lock-step may already be waiting for another turn.
        board_.server_has_ticked.signal();
        server_.finish();
        run_ticks(false, [&] { return server_.state() != ServerState::stopped; });
    }

private:
    ServerOptions options() const {
        ServerOptions chosen{.modules = modules_of(plan_.scene),
                             .port = 0,
                             .trace_file = plan_.trace_file,
                             .log_sink = log_only_trouble};
        chosen.max_clients = std::max<std::size_t>(chosen.max_clients, plan_.scene.clients);
        if (send_timer_) {
            chosen.task_system = send_timer_;
        } else {
            chosen.threads = plan_.threads;
        }
        return chosen;
    }

    /// Runs ticks, and makes them the run's result.
    void measure(bool has_moves, const std::function<bool()>& goes_on) {
        SheafRun& result = board_.result;
        const std::uint64_t inputs_before = stage_.inputs_taken();
        result.work_before = server_.counters();
        result.server = run_ticks(has_moves, goes_on);
        result.work_after = server_.counters();
        result.inputs = stage_.inputs_taken() - inputs_before;
        if (result.server.traffic.sent.bytes < result.work_after.bytes_sent - result.work_before.bytes_sent) {
            throw std::runtime_error("it sent bytes by a system call that is not counted");
        }
    }

    /// Runs the loop of Sheaf's manual for as long as `goes_on`.
    Usage run_ticks(bool has_moves, const std::function<bool()>& goes_on) {
        const std::function<void()> tick = [&] {
            if (has_moves) stage_.move();
            server_.tick();
            if (send_timer_) send_timer_->end_tick();
        };
        const bool takes_turns = has_moves && plan_.is_lock_step;
        Meter meter(plan_.ticks);
        do {
            meter.time_tick(tick);
            board_.ticks_moved = stage_.ticks_moved();
            if (takes_turns) board_.server_has_ticked.signal();
            server_.wait_for_tick();
            if (takes_turns) board_.clients_have_ticked.wait();
            if (server_.failure()) throw std::runtime_error(*server_.failure());
        } while (goes_on());
        Usage usage = meter.read();
        if (send_timer_) usage.median_send_ms = send_timer_->take_median_ms();
        return usage;
    }

    const Plan& plan_;
    Board& board_;
    std::shared_ptr<SendTimer> send_timer_;
    Server server_;
    Stage stage_;
};

}  // namespace

void start_tracing(const Plan& plan, Server& server) {
    if (plan.keeps_trace_buffer) {
        const CommandAnswer answer = server.execute(fmt::format("trace buffer {}", detail::usual_trace_buffer.count()));
        if (!answer.ok) throw std::runtime_error(answer.text);
    }
    detail::ServerAccess::watch_times(server, plan.times_managers);
}

void play_server(const Plan& plan, Board& board) {
    count_enet_allocations();
    MeasuredServer server(plan, board);
    server.admit_clients();
    if (!plan.scene.is_join()) server.play_moves();
    server.finish();
    end_child();
}

}  // namespace sheaf::bench
