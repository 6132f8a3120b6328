#pragma once

#include <sheaf/core/base/value.hpp>
#include <sheaf/readers/export.hpp>

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// Lists and records inside one another that `parse_json` accepts; well above what a trace or a dump can hold.
inline constexpr std::size_t max_json_depth = 256;

/// Reads one JSON value, which a byte order mark may precede. A whole number is a `std::uint64_t` unless negative.
/// On a mistake, or past `max_values` values in all, it gives nothing and sets `error` to one line that says so.
[[nodiscard]] SHEAF_READERS_API std::optional<Value> parse_json(
    std::string_view text, std::string& error, std::size_t max_values = std::numeric_limits<std::size_t>::max());

}  // namespace sheaf::detail
