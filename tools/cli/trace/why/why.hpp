#pragma once

#include "command.hpp"

namespace sheaf::trace {

Command why_command();

}  // namespace sheaf::trace
