#pragma once

#include "run/plan.hpp"
#include "run/progress.hpp"

namespace sheaf::bench {

/// What a bare ENet server uses to move as many datagrams and bytes as `model` did, in each direction.
/// Throws `std::runtime_error` if it cannot be played to its end.
Usage run_enet_floor(const Plan& plan, const Usage& model, Progress progress);

}  // namespace sheaf::bench
