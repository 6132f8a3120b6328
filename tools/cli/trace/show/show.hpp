#pragma once

#include "command.hpp"

namespace sheaf::trace {

Command show_command();

}  // namespace sheaf::trace
