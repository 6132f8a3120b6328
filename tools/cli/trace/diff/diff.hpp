#pragma once

#include "command.hpp"

namespace sheaf::trace {

Command diff_command();

}  // namespace sheaf::trace
