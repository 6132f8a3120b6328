#pragma once

#include "command.hpp"

namespace sheaf::trace {

Command save_command();

}  // namespace sheaf::trace
