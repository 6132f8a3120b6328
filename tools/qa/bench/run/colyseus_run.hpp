#pragma once

#include "run/plan.hpp"
#include "run/progress.hpp"

#include <string>

namespace sheaf::bench {

/// Installs the locked npm packages unless they are there. Throws `std::runtime_error` without Node, or if that fails.
void install_colyseus();

/// Plays the scene with Colyseus, and returns its figures as a JSON object.
/// Throws `std::runtime_error` if that fails, or a client's final state is wrong.
std::string run_colyseus(const Plan& plan, Progress progress);

}  // namespace sheaf::bench
