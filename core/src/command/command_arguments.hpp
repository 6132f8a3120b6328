#pragma once

#include <sheaf/core/detail/command.hpp>

#include <stdexcept>

namespace sheaf::detail {

/// What `CommandArguments` throws. It is the typist's mistake and not the game's, so it is not logged as an exception.
struct BadArgument : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A live object by its path, or by its path within the world, as in `north_door/lock` or `cave_2/gate`. Null if there
/// is none.
[[nodiscard]] Object* find_by_path_or_name(const Engine& engine, std::string_view path);

}  // namespace sheaf::detail
