#pragma once

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/world/level.hpp>

#include <temp_folder.hpp>

#include <string_view>
#include <vector>

namespace sheaf::fuzz {

/// A level with a game mode, and a value of every kind.
extern const std::string_view hall_toml;
/// Features. The second depends on the first.
extern const std::string_view gears_toml;
extern const std::string_view customs_toml;

/// The game's content folder, which holds those three. Targets write their files here too.
const support::TempFolder& content_folder();

/// The level `yard`, made in code so that no file is read. It has the crates `door`, `ada`, `bob` and `vault`.
const std::vector<LevelDescription>& made_levels();

/// A `LogSink` that keeps nothing.
void discard_log(LogLevel level, std::string_view line);

}  // namespace sheaf::fuzz
