#pragma once

#include "command.hpp"

namespace sheaf::trace {

Command compare_command();

}  // namespace sheaf::trace
