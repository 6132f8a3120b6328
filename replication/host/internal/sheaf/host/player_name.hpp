#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::detail {

inline constexpr std::size_t max_player_name_bytes = 64;

/// Why no player may have this name, as a sentence; nothing if one may.
std::optional<std::string> find_name_problem(std::string_view name);

}  // namespace sheaf::detail
