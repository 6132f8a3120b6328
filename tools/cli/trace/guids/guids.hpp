#pragma once

#include "command.hpp"

namespace sheaf::trace {

Command guids_command();

}  // namespace sheaf::trace
