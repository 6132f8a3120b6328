#pragma once

#include "run/play_seed.hpp"

#include <cstdint>
#include <functional>

namespace sim {

/// Runs `play` for each seed from `first` to `last` in up to `jobs` child processes, and `take` in this one for each
/// result, in order. A seed that ends its process, or computes for minutes on end, gets a violation that says so.
/// That is on Linux. Elsewhere it plays them one by one in this process.
void play_in_workers(std::uint64_t first, std::uint64_t last, unsigned jobs,
                     const std::function<Outcome(std::uint64_t)>& play,
                     const std::function<void(std::uint64_t, const Outcome&)>& take);

}  // namespace sim
