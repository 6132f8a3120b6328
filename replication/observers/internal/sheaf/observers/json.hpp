#pragma once

#include <sheaf/core/base/value.hpp>
#include <sheaf/observers/export.hpp>

#include <string>
#include <string_view>

namespace sheaf::detail {

/// The value as one line of JSON, which is safe to print: it holds no control character.
/// NaN and the infinities become the strings `NaN`, `Infinity` and `-Infinity`. A byte that is not UTF-8 becomes
/// the text `\xNN`.
SHEAF_OBSERVERS_API std::string to_json(const Value& value);
/// `text` as it stands between the quotes of a JSON string.
SHEAF_OBSERVERS_API std::string json_escaped(std::string_view text);
/// `text` with each byte that is not part of a UTF-8 character written as `\xNN`. Unlike a replacement character,
/// that keeps different strings different.
SHEAF_OBSERVERS_API std::string as_valid_utf8(std::string_view text);

}  // namespace sheaf::detail
