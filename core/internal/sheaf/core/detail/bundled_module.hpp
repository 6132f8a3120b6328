#pragma once

#include <sheaf/core/export.hpp>

#include <string>
#include <string_view>

namespace sheaf::detail {

/// The path of a module that ships with Sheaf: beside Sheaf's libraries in a build tree, or in their `sheaf/` subfolder
/// once installed. The file may not exist.
SHEAF_CORE_API std::string bundled_module_file(std::string_view name);

/// False in a static build, where a module file would bring a second copy of Sheaf into the process.
SHEAF_CORE_API bool can_load_module_files();

}  // namespace sheaf::detail
