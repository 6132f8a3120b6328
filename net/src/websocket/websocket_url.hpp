#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::detail {

struct WebSocketUrl {
    std::string host;
    std::uint16_t port = 0;
    std::string authority;  ///< The host and the port as they were written.
    std::string target;     ///< The path and the query.
};

/// Throws `std::invalid_argument`, naming the cause. `wss://` is refused unless the caller `has_tls`.
WebSocketUrl parse_websocket_url(std::string_view url, bool has_tls = false);

}  // namespace sheaf::detail
