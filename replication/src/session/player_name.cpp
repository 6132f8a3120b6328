#include <sheaf/replication/detail/player_name.hpp>

#include <array>
#include <bit>

namespace sheaf::detail {
namespace {

/// Removes the first letter of `text`. Gives nothing for what is not UTF-8 in its shortest form.
std::optional<char32_t> take_name_letter(std::string_view& text) {
    const auto first = static_cast<unsigned char>(text.front());
    const auto ones = static_cast<std::size_t>(std::countl_one(first));
    const std::size_t size = ones == 0 ? 1 : ones;
    if (ones == 1 || ones > 4 || size > text.size()) return std::nullopt;

    char32_t letter = first & (0x7fU >> ones);
    for (const char next : text.substr(1, size - 1)) {
        const auto byte = static_cast<unsigned char>(next);
        if ((byte & 0xc0U) != 0x80) return std::nullopt;
        letter = (letter << 6U) | (byte & 0x3fU);
    }
    constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
    const bool is_surrogate = letter >= 0xd800 && letter <= 0xdfff;
    if (letter < smallest.at(size) || is_surrogate || letter > 0x10ffff) return std::nullopt;
    text.remove_prefix(size);
    return letter;
}

/// Also those that break a line or turn the direction of the text around them.
bool is_control_letter(char32_t letter) {
    return letter < 0x20 || (letter >= 0x7f && letter <= 0x9f) || (letter >= 0x2028 && letter <= 0x202e) ||
           (letter >= 0x2066 && letter <= 0x2069);
}

}  // namespace

std::optional<std::string> find_name_problem(std::string_view name) {
    if (name.empty() || name.size() > max_player_name_bytes) {
        return "a player's name must have 1 to " + std::to_string(max_player_name_bytes) + " bytes";
    }
    if (name.front() == ' ' || name.back() == ' ') return "a player's name must not start or end with a space";
    while (!name.empty()) {
        const std::optional<char32_t> letter = take_name_letter(name);
        if (!letter) return "a player's name must be valid UTF-8";
        if (is_control_letter(*letter)) return "a player's name must not hold control characters";
    }
    return std::nullopt;
}

}  // namespace sheaf::detail
