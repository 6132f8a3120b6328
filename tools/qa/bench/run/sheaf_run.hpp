#pragma once

#include "run/child.hpp"
#include "run/plan.hpp"
#include "run/progress.hpp"

#include <sheaf/replication/work_counters.hpp>

#include <cstdint>

namespace sheaf::bench {

/// What all clients together saw of the measured ticks.
struct ClientUsage {
    /// Where only some clients are full, it is their count, scaled by how many movers all clients see.
    std::uint64_t updates = 0;
    /// Of the full clients alone.
    double cpu_ms = 0;
    /// How often each was ticked. It is less than the server's ticks if their process could not keep up.
    std::uint32_t ticks = 0;
    /// The first thing that is wrong with a final state. Empty if all are exact.
    SharedText fault;
};

struct SheafRun {
    Usage server;
    WorkCounters work_before;
    WorkCounters work_after;
    /// The players' inputs that the server stepped in the measured ticks.
    std::uint64_t inputs = 0;
    ClientUsage clients;
};

/// Plays the scene with the server in one new process and the clients in another.
/// Throws `std::runtime_error` if it cannot be played to its end.
SheafRun run_sheaf(const Plan& plan, Progress progress);

}  // namespace sheaf::bench
