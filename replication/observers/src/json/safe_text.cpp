#include "json/safe_text.hpp"

#include <sheaf/core/detail/utf8.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace sheaf::detail {
namespace {

std::string rewrite_text(std::string_view text, bool escapes_steering) {
    if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return std::string(text);
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const auto [code, bytes] = first_code_point(text);
        if (bytes == 0) {
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        } else if (escapes_steering && is_text_control(code)) {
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
