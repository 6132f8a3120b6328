#include <sheaf/net/detail/host_and_port.hpp>

#include <algorithm>
#include <charconv>

namespace sheaf::detail {

std::optional<HostAndPort> parse_host_and_port(std::string_view text) {
    const bool has_brackets = text.starts_with('[');
    const std::size_t host_end = has_brackets ? text.find(']') : std::min(text.find(':'), text.size());
    if (host_end == std::string_view::npos) return std::nullopt;
    HostAndPort result{std::string(has_brackets ? text.substr(1, host_end - 1) : text.substr(0, host_end)), {}};
    const std::string_view rest = text.substr(host_end + (has_brackets ? 1 : 0));
    if (result.host.empty()) return std::nullopt;
    if (rest.empty()) return result;

    const char* const last = rest.data() + rest.size();
    const auto [end, error] = std::from_chars(rest.data() + 1, last, result.port.emplace());
    if (rest.front() != ':' || error != std::errc() || end != last) return std::nullopt;
    return result;
}

}  // namespace sheaf::detail
