#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sheaf::detail {

inline constexpr std::size_t max_file_bytes = std::size_t{4} << 20U;
inline constexpr std::size_t max_file_nesting = 32;
inline constexpr std::size_t max_file_tables = 50'000;
inline constexpr std::size_t max_file_values = 500'000;

/// The same document on the same lines, safe to give to toml++; or a `FileError`. toml++ recurses without a limit on
/// dotted keys, takes quadratic time in the number of tables, and has undefined behaviour on some malformed headers,
/// values and dates.
std::string guard_toml(std::string_view text);

}  // namespace sheaf::detail
