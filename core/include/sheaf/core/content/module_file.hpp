#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/module.hpp>

#include <string_view>

namespace sheaf {

/// Loads a library that `sheaf_add_module` built. It is never unloaded. None of its code runs unless it was built for
/// this version of Sheaf. Pass the result to `EngineOptions::modules` or `Engine::load_module`.
///
/// What runs is a hidden copy beside the file, if its folder can be written. The file may then be overwritten, and the
/// next call gives the new build.
SHEAF_CORE_API Result<ModuleDefinition> load_module_file(std::string_view path);

}  // namespace sheaf
