#include <sheaf/core/detail/utf8.hpp>

#include <array>
#include <bit>

namespace sheaf::detail {

Utf8Letter first_letter(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
    if (bytes == 0) return {lead, 1};
    if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};

    std::uint32_t code = lead & (0x7fU >> bytes);
    for (const char each : text.substr(1, bytes - 1)) {
        const auto next = static_cast<unsigned char>(each);
        if ((next & 0xc0U) != 0x80) return {};
        code = (code << 6U) | (next & 0x3fU);
    }
    constexpr std::array<std::uint32_t, 5> least_for_bytes{0, 0, 0x80, 0x800, 0x10000};
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least_for_bytes[bytes] || code > 0x10ffff || is_surrogate) return {};
    return {code, bytes};
}

bool steers_text(std::uint32_t code) {
    const bool is_control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
    const bool is_direction_mark = code == 0x61c || code == 0x200e || code == 0x200f;
    // The line and paragraph separators, and the embeddings, overrides and isolates of direction.
    return is_control || is_direction_mark || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace sheaf::detail
