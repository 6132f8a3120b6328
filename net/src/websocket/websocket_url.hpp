#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::detail {

struct HostAndPort {
    std::string host;  ///< An IPv6 address is without its brackets.
    std::optional<std::uint16_t> port;
};

/// Reads `HOST`, `HOST:PORT`, `[IPV6]` or `[IPV6]:PORT`.
std::optional<HostAndPort> parse_host_and_port(std::string_view text);

struct WebSocketUrl {
    std::string host;
    std::uint16_t port = 0;
    std::string authority;  ///< The host and the port as they were written.
    std::string target;     ///< The path and the query.
};

/// Throws `std::invalid_argument`, naming the cause. `wss://` is refused unless the caller `has_tls`.
WebSocketUrl parse_websocket_url(std::string_view url, bool has_tls = false);

}  // namespace sheaf::detail
