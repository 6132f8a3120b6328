#pragma once

#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/export.hpp>

// A transport over WebSocket, on IPv4 or IPv6. docs/transports.md describes its format.
namespace sheaf::detail {

struct WebSocketListener {
    std::unique_ptr<Transport> transport;
    std::string url;  ///< With the port that the system chose, if 0 was asked for.
    bool is_loopback = false;
};

/// Listens on `ADDR:PORT`, as in `0.0.0.0:7778`, `localhost:0` or `[::1]:7778`. The limits are as for `listen_udp`.
/// Throws `std::invalid_argument` for bad text and `std::runtime_error` if it cannot listen.
[[nodiscard]] SHEAF_NET_API WebSocketListener listen_websocket(
    const std::string& address, std::size_t max_peers, std::optional<std::size_t> max_per_address = std::nullopt);

/// Each call of the result starts to connect to `ws://HOST[:PORT][/PATH]`. Within 5 s of its first poll that transport
/// gives `connected` or `disconnected`. The host is looked up once, now. In a browser it also takes `wss://`.
/// Throws `std::invalid_argument` for a bad URL and `std::runtime_error` for an unknown host.
[[nodiscard]] SHEAF_NET_API TransportFactory websocket_connector(const std::string& url);

}  // namespace sheaf::detail
