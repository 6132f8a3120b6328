#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sheaf::detail {

inline constexpr std::size_t max_file_nesting = 32;
inline constexpr std::size_t max_file_tables = 50'000;

/// Returns the same document, on the same lines, in a form that avoids three bugs of toml++ 3.3. Throws `FileError` if
/// there is none. All other mistakes are left to toml++.
///
/// 1. It recurses once for each part of a dotted key, so `a.a.a...` overflows the stack.
/// 2. It searches its list of tables linearly for each header and dotted key, so 4 MiB of them take minutes.
/// 3. `is_non_ascii_horizontal_whitespace` has undefined behaviour for U+00E9, U+3001 and others. It is called outside
///    strings and comments, and on the first non-blank character after a backslash in a multi-line string.
std::string guard_toml(std::string_view text);

}  // namespace sheaf::detail
