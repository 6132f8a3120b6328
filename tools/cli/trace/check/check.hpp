#pragma once

#include "command.hpp"

namespace sheaf::trace {

Command check_command();

}  // namespace sheaf::trace
