#pragma once

#include <sheaf/core/export.hpp>

#include <string_view>

/// The version of these headers. A module file loads only into the version that it was built for.
#define SHEAF_SDK_VERSION "0.1.0"

namespace sheaf {

/// The version of the library that is running, such as `0.1.0`.
SHEAF_CORE_API std::string_view version();

}  // namespace sheaf
