#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/object/module.hpp>

#include <string_view>

namespace sheaf {

/// Opens a library that `sheaf_add_module` built; its code then stays in the process. Nothing in the file runs unless
/// it was built for this version of Sheaf. Give the result to `EngineOptions::modules` or `Engine::load_module`.
Result<ModuleDefinition> load_module_file(std::string_view path);

}  // namespace sheaf
