#include "websocket/websocket_url.hpp"

#include "transport/address_errors.hpp"

#include <sheaf/net/detail/host_and_port.hpp>

#include <algorithm>
#include <stdexcept>

namespace sheaf::detail {

WebSocketUrl parse_websocket_url(std::string_view url, bool has_tls) {
    const auto refuse = [&](const char* cause) {
        return std::invalid_argument("cannot connect to " + quoted_address(url) + ": " + cause);
    };
    const bool is_secure = url.starts_with("wss://");
    const std::string_view scheme = is_secure ? "wss://" : "ws://";
    constexpr const char* malformed = "it is not ws://HOST:PORT, with an IPv6 address in brackets";
    if (is_secure && !has_tls) throw refuse("TLS is not supported; use ws://, since Sheaf encrypts by itself");
    // A blank or a control character could end a line of the HTTP request.
    if (!url.starts_with(scheme) || std::ranges::any_of(url, [](unsigned char each) { return each <= ' '; }))
        throw refuse(malformed);

    const std::string_view rest = url.substr(scheme.size());
    const std::string_view authority = rest.substr(0, rest.find_first_of("/?"));
    const std::string_view target = rest.substr(authority.size());
    const std::optional<HostAndPort> parts = parse_host_and_port(authority);
    if (!parts) throw refuse(malformed);
    if (parts->port == 0) throw refuse("the port must be from 1 to 65535");
    const std::uint16_t http_port = is_secure ? 443 : 80;
    return {parts->host, parts->port.value_or(http_port), std::string(authority),
            (target.starts_with('/') ? "" : "/") + std::string(target)};
}

}  // namespace sheaf::detail
