#pragma once

#include <string>
#include <string_view>

namespace sheaf::detail {

/// `text` with each byte that is not part of a UTF-8 character written as `\xNN`. Unlike a replacement character,
/// that keeps different strings different.
std::string as_valid_utf8(std::string_view text);

/// One line of JSON with `\uNNNN` for the characters that JSON leaves raw, but that steer a terminal or reorder a line.
std::string escape_steering(std::string_view json);

}  // namespace sheaf::detail
