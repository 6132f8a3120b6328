#pragma once

#include <sheaf/core/detail/command.hpp>
#include <sheaf/core/export.hpp>

#include <array>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// The first words of the console's own commands, which no game's command may have.
inline constexpr std::array<std::string_view, 14> reserved_commands{"feature", "get",    "help",   "kick", "level",
                                                                    "profile", "quit",   "reload", "save", "status",
                                                                    "trace",   "travel", "tree",   "why"};

/// The commands of the loaded modules, by name.
[[nodiscard]] SHEAF_CORE_API std::vector<const Command*> list_commands(const Engine& engine);

/// Runs a game's command on the one object that has it. `arguments` are separated by blanks, and one may be in double
/// quotes. The object's path may come before the name, as in `PATH.name`. Nothing if there is no such command.
[[nodiscard]] SHEAF_CORE_API std::optional<Result<std::string>> run_game_command(const Engine& engine,
                                                                                 std::string_view name,
                                                                                 std::string_view arguments);

/// The end of an error about an unknown command, such as `; did you mean give?`. Empty if none is close.
[[nodiscard]] SHEAF_CORE_API std::string suggest_command(const Engine& engine, std::string_view typed);

}  // namespace sheaf::detail
