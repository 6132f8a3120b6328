#pragma once

#include <chrono>

namespace sheaf::detail {

/// Seconds on a clock of the caller's choice, real or virtual, that never goes back.
using NetTime = std::chrono::duration<double>;

}  // namespace sheaf::detail
