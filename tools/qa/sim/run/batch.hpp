#pragma once

#include "run/play_seed.hpp"

#include <cstdint>
#include <functional>
#include <string>

namespace sim {

struct Batch {
    std::uint64_t first_seed = 1;
    std::uint64_t last_seed = 1;
    unsigned jobs = 1;
    /// On which each server packs. The outcome must be the same for any number.
    std::size_t threads = 1;
    /// Failing seeds are played again, with their traces written to folders in this one.
    std::string trace_folder = "sim-traces";
    /// Whether seeds that pass get traces too.
    bool traces_all = false;
    /// For the command that replays a seed.
    std::string program = "sheaf-sim";
    std::function<Outcome(std::uint64_t seed, const std::string& trace_folder, std::size_t threads)> play = play_seed;
};

/// Plays the seeds in child processes, so that one that crashes or hangs is named and the rest go on.
/// Hands the report to `print` a line at a time, and returns the number of violations.
/// Throws `std::runtime_error` if it cannot start a process.
std::uint64_t run_batch(const Batch& batch, const std::function<void(const std::string&)>& print);

}  // namespace sim
