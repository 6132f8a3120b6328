#include "http/http_request.hpp"

#include <algorithm>
#include <charconv>

namespace sheaf::program {
namespace {

/// A `%` that starts no escape stands for itself, as it does in browsers.
std::string url_decoded(std::string_view text) {
    std::string decoded;
    while (!text.empty()) {
        unsigned char byte = 0;
        const bool is_escape = text.size() >= 3 && text.front() == '%' &&
                               std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
        decoded += is_escape ? static_cast<char>(byte) : text.front() == '+' ? ' ' : text.front();
        text.remove_prefix(is_escape ? 3 : 1);
    }
    return decoded;
}

}  // namespace

std::optional<std::string> HttpRequest::header(std::string_view name) const {
    const auto found = headers.find(name);
    if (found == headers.end()) return std::nullopt;
    return found->second;
}

std::optional<std::string> HttpRequest::parameter(std::string_view name) const {
    for (std::string_view rest = query; !rest.empty();) {
        const std::string_view pair = rest.substr(0, rest.find('&'));
        if (pair.substr(0, pair.find('=')) == name)
            return url_decoded(pair.substr(std::min(pair.size(), name.size() + 1)));
        rest.remove_prefix(std::min(rest.size(), pair.size() + 1));
    }
    return std::nullopt;
}

}  // namespace sheaf::program
