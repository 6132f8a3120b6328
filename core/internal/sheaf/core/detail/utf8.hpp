#pragma once

#include <sheaf/core/export.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sheaf::detail {

struct CodePoint {
    std::uint32_t code = 0;
    std::size_t bytes = 0;  ///< Its length in the text. Zero if the text does not start with valid UTF-8.
};

/// `text` must not be empty.
SHEAF_CORE_API CodePoint first_code_point(std::string_view text);

/// Whether it is a control character, a line or paragraph separator, or a bidirectional control. Any of these could
/// forge or disguise a line of a log.
SHEAF_CORE_API bool is_text_control(std::uint32_t code);

}  // namespace sheaf::detail
