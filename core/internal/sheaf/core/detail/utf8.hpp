#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sheaf::detail {

struct Utf8Letter {
    std::uint32_t code = 0;
    std::size_t bytes = 0;  ///< Zero if the text does not start with UTF-8 in its shortest form.
};

/// `text` must not be empty.
Utf8Letter first_letter(std::string_view text);

/// Whether the letter is a control character, breaks a line or sets the direction of the text around it.
bool steers_text(std::uint32_t code);

}  // namespace sheaf::detail
