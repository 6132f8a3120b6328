#pragma once

#include "command.hpp"

namespace sheaf::trace {

Command stats_command();

}  // namespace sheaf::trace
