#pragma once

#include "diff/side.hpp"

#include <string>

namespace sheaf::trace {

/// Why the two cannot be the ends of one connection. Empty if they can.
std::string why_unrelated(const Side& server, const Side& client);

}  // namespace sheaf::trace
