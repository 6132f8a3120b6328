#pragma once

#include <string>

namespace sheaf::detail {

/// Where the sample game's module is if it was built: beside Sheaf's libraries, or in `sheaf/` there once installed.
std::string bundled_arena_file();

}  // namespace sheaf::detail
