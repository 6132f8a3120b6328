#pragma once

#include "classes/class_rows.hpp"
#include "run/plan.hpp"
#include "run/progress.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace sheaf::bench {

/// What one row used over one run's ticks.
struct ClassUsage {
    /// The gameplay's writes and the server's tick.
    double server_cpu_ms = 0;
    /// All clients together.
    double client_cpu_ms = 0;
    /// The packets' payload, to all clients.
    std::uint64_t bytes = 0;
};

struct ClassResult {
    ClassRow row;
    std::vector<ClassUsage> runs{};
    /// The first thing that is wrong with a final state. Empty if all are exact.
    std::string fault{};
};

/// Plays the rows in this process. They take turns, so that a slow spell of the machine falls on all of them.
/// The thread is named `server` or `clients` as it works for either, so that a profiler can tell the two apart.
std::vector<ClassResult> run_classes(const Plan& plan, std::span<const ClassRow> rows, Progress progress);

}  // namespace sheaf::bench
