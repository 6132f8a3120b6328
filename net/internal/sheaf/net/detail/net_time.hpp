#pragma once

#include <chrono>

namespace sheaf::detail {

/// Seconds on a clock of the caller's choice, real or virtual, that never goes back.
using NetTime = std::chrono::duration<double>;

/// The time on the monotonic clock.
[[nodiscard]] inline NetTime steady_now() {
    return std::chrono::steady_clock::now().time_since_epoch();
}

}  // namespace sheaf::detail
