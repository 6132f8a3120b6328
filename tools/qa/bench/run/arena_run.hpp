#pragma once

#include "run/plan.hpp"
#include "run/progress.hpp"

namespace sheaf::bench {

/// Plays the arena sample with `plan.scene.clients` bots: the server in one new process, and the bots in another.
/// Throws `std::runtime_error` if it cannot be played to its end.
Usage run_arena(const Plan& plan, Progress progress);

}  // namespace sheaf::bench
