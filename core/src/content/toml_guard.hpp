#pragma once

#include <cstddef>
#include <string_view>

namespace sheaf::detail {

inline constexpr std::size_t max_file_bytes = std::size_t{4} << 20U;
inline constexpr std::size_t max_file_nesting = 32;
inline constexpr std::size_t max_file_tables = 50'000;
inline constexpr std::size_t max_file_values = 500'000;

/// Throws `FileError` for what toml++ must not be given. It recurses without a limit on dotted keys, takes quadratic
/// time in the number of tables, and asserts on some malformed headers, values, dates and characters.
void guard_toml(std::string_view text);

}  // namespace sheaf::detail
