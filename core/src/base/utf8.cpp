#include <sheaf/core/detail/utf8.hpp>

#include <cassert>
#include <locale>

namespace sheaf::detail {

CodePoint first_code_point(std::string_view text) {
    assert(!text.empty());
    const auto* first = reinterpret_cast<const char8_t*>(text.data());
    const char8_t* next = first;
    char32_t code = 0;
    char32_t* code_end = nullptr;
    std::mbstate_t state{};
    std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic())
        .in(state, first, first + text.size(), next, &code, &code + 1, code_end);
    // libstdc++ 12 decodes surrogates, which UTF-8 forbids.
    if (code >= 0xd800 && code <= 0xdfff) return {};
    return {code, static_cast<std::size_t>(next - first)};
}

bool is_text_control(std::uint32_t code) {
    const bool is_control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
    const bool is_direction_mark = code == 0x61c || code == 0x200e || code == 0x200f;
    // The line and paragraph separators, and the embeddings, overrides and isolates of direction.
    return is_control || is_direction_mark || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace sheaf::detail
