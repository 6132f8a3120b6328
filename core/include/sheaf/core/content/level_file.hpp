#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/world/level.hpp>

#include <string_view>

// A level file:
//
//     format = 1
//
//     [[actor]]
//     name = "north_door"
//     class = "Door"
//     location = [0, 12.5, 0]    # any property or field
//     lock.code = 1234           # the same, of the default subobject named "lock"
namespace sheaf {

/// Reads and checks a level, so that opening it cannot fail. An error reads `file:line: cause`.
/// An argument that has a slash or ends in `.toml` is a file path. Any other goes to `load_level_by_name`.
SHEAF_CORE_API Result<LevelDescription> load_level(const Engine& engine, std::string_view name_or_file);

/// `name` is never treated as a path, so it may come from a peer. Looks in `EngineOptions::levels`, then for
/// `levels/NAME.toml` and `NAME.toml` in each of `EngineOptions::content_dirs`, then in each loaded module's content.
/// The level `empty` needs no file.
SHEAF_CORE_API Result<LevelDescription> load_level_by_name(const Engine& engine, std::string_view name);

}  // namespace sheaf
