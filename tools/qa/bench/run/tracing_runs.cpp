#include "run/tracing_runs.hpp"

#include "run/arena_run.hpp"
#include "run/sheaf_run.hpp"

#include <stdexcept>
#include <string>
#include <utility>

namespace sheaf::bench {

Usage run_traced(Plan plan, std::string_view scene, const TracingRow& row, Progress progress) {
    plan.keeps_trace_buffer = row.keeps_buffer;
    plan.times_managers = row.times_managers;
    // A run makes a gigabyte of it. Only the writer's thread would wait for a disk.
    if (row.writes_file) plan.trace_file = "/dev/null";
    if (scene == "arena") {
        plan.scene.clients = (plan.scene.clients + 1) / 2;
        return run_arena(plan, std::move(progress));
    }
    const SheafRun run = run_sheaf(plan, std::move(progress));
    if (const std::string fault = run.clients.fault.get(); !fault.empty())
        throw std::runtime_error("the run does not count: " + fault);
    return run.server;
}

}  // namespace sheaf::bench
