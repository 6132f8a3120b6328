#pragma once

#include "read/filter.hpp"
#include "terminal.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace sheaf::trace {

struct ShowOptions {
    std::vector<std::string> files;
    Filter filter;
    std::uint64_t limit = UINT64_MAX;  ///< Bunches and events from each file.
    bool json = false;
    bool full = false;  ///< Whether long values are shown whole.
};

ExitCode show(const ShowOptions& options, Terminal& terminal);

}  // namespace sheaf::trace
