#pragma once

#include <cstdint>

namespace sheaf::bench {

/// How often this thread has called `operator new`. ENet's calls to `malloc` are not in it.
std::uint64_t allocations_so_far();

}  // namespace sheaf::bench
