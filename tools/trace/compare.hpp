#pragma once

#include "terminal.hpp"

#include <string>
#include <vector>

namespace sheaf::trace {

struct CompareOptions {
    std::string server_file;
    std::vector<std::string> client_files;
};

/// Says for each client whether its dump equals the server's. `failure` if any differs.
ExitCode compare(const CompareOptions& options, Terminal& terminal);

}  // namespace sheaf::trace
