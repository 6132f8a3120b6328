#include <sheaf/core/detail/utf8.hpp>
#include <sheaf/host/player_name.hpp>

namespace sheaf::detail {

std::optional<std::string> find_name_problem(std::string_view name) {
    if (name.empty() || name.size() > max_player_name_bytes) {
        return "a player's name must have 1 to " + std::to_string(max_player_name_bytes) + " bytes";
    }
    if (name.front() == ' ' || name.back() == ' ') return "a player's name must not start or end with a space";
    while (!name.empty()) {
        const CodePoint letter = first_code_point(name);
        if (letter.bytes == 0) return "a player's name must be valid UTF-8";
        if (is_text_control(letter.code)) return "a player's name must not hold control characters";
        name.remove_prefix(letter.bytes);
    }
    return std::nullopt;
}

}  // namespace sheaf::detail
