#pragma once

#include "command.hpp"

namespace sheaf::trace {

/// `html`: writes the inspector, one self-contained page.
Command html_command();

}  // namespace sheaf::trace
