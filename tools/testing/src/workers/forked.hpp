#pragma once

#include <sheaf/testing/detail/workers.hpp>

namespace sheaf::detail::simulation {

/// `run_in_workers` with child processes. It is defined only on Linux.
void run_in_forked_workers(std::uint64_t first, std::uint64_t last, const WorkerOptions& options, const Work& work,
                           const TakeReport& take);

}  // namespace sheaf::detail::simulation
