#pragma once

#include <chrono>

namespace sheaf {

/// Game time. It advances only by what is passed to `Engine::tick`, never by a wall clock.
using Seconds = std::chrono::duration<double>;

}  // namespace sheaf
