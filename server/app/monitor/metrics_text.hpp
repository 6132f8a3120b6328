#pragma once

#include "server_status.hpp"

#include <string>

namespace sheaf::program {

/// In Prometheus's text format. Every label's values are fixed here or are names of classes, so no peer can add a
/// series.
std::string metrics_text(const StatsSnapshot& snapshot, bool is_healthy);

}  // namespace sheaf::program
