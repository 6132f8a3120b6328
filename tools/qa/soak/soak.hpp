#pragma once

#include <sheaf/core/base/time.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace sheaf::soak {

struct SoakOptions {
    Seconds length{600};
    std::size_t bots = 64;
    double loss_percent = 10;
    /// The mean time that a bot plays before it leaves, vanishes or loses its link.
    Seconds stay{30};
    Seconds link_timeout{2};
    Seconds reconnect_timeout{20};
    double max_growth_percent = 2;
    std::uint64_t seed = 0;
    /// Module files that the server loads beside the arena.
    std::vector<std::string> server_modules{};
};

/// Prints its figures and what went wrong, and tells whether all went well.
bool run_soak(const SoakOptions& options);

}  // namespace sheaf::soak
