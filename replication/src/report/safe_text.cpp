#include "report/safe_text.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace sheaf::detail {
namespace {

struct Utf8Character {
    std::uint32_t code = 0;
    std::size_t bytes = 0;  ///< Zero if the text starts with no valid character.
};

Utf8Character first_character(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
    if (bytes == 0) return {lead, 1};
    if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};

    std::uint32_t code = lead & (0x7fU >> bytes);
    for (const char letter : text.substr(1, bytes - 1)) {
        const auto next = static_cast<unsigned char>(letter);
        if ((next & 0xc0U) != 0x80) return {};
        code = (code << 6U) | (next & 0x3fU);
    }
    constexpr std::array<std::uint32_t, 5> least_for_bytes{0, 0, 0x80, 0x800, 0x10000};
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least_for_bytes[bytes] || code > 0x10ffff || is_surrogate) return {};
    return {code, bytes};
}

/// Delete and the C1 controls; the line and paragraph separators; the overrides and isolates of text direction.
bool steers_a_terminal(std::uint32_t code) {
    return (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

std::string rewrite_text(std::string_view text, bool escapes_steering) {
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const auto [code, bytes] = first_character(text);
        if (bytes == 0) {
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        } else if (escapes_steering && steers_a_terminal(code)) {
            result += fmt::format("\\u{:04x}", code);
        } else {
            result += text.substr(0, bytes);
        }
        text.remove_prefix(bytes == 0 ? 1 : bytes);
    }
    return result;
}

}  // namespace

std::string as_valid_utf8(std::string_view text) {
    return rewrite_text(text, false);
}

std::string escape_steering(std::string_view json) {
    return rewrite_text(json, true);
}

}  // namespace sheaf::detail
