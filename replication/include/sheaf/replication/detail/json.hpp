#pragma once

#include <sheaf/core/base/value.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// Lists and records inside one another that `parse_json` accepts; well above what a trace or a dump can hold.
inline constexpr std::size_t max_json_depth = 256;

/// The value as one line of JSON, which is safe to print: it holds no control character.
/// NaN and the infinities become the strings `NaN`, `Infinity` and `-Infinity`. A byte that is not UTF-8 becomes
/// the text `\xNN`.
std::string to_json(const Value& value);

/// Reads one JSON value, which a byte order mark may precede. A whole number is a `std::uint64_t` unless negative.
/// On a mistake it gives nothing and sets `error` to one line that names it.
[[nodiscard]] std::optional<Value> parse_json(std::string_view text, std::string& error);

}  // namespace sheaf::detail
