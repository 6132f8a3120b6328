#pragma once

#include <cstdint>

namespace sheaf::bench {

/// How often this process has called `operator new`, on any thread.
std::uint64_t allocations_so_far();

}  // namespace sheaf::bench
