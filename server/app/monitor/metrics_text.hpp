#pragma once

#include "vitals.hpp"

#include <string>

namespace sheaf::program {

/// In Prometheus's text format. Every label's values are fixed here, so no peer can add a series.
std::string metrics_text(const Figures& figures, bool is_healthy);

}  // namespace sheaf::program
