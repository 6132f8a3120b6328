#include <sheaf/net/detail/udp_transport.hpp>
#include <sheaf/net/detail/websocket_transport.hpp>

// These take the place of the transports that the build has left out.
namespace sheaf::detail {

#ifndef SHEAF_HAS_ENET
constexpr const char* no_udp = "UDP is not in this build: it needs ENet, and the CMake option SHEAF_WITH_ENET";

std::unique_ptr<UdpTransport> listen_udp(const std::string& /*address*/, std::uint16_t /*port*/,
                                         std::size_t /*max_peers*/, std::optional<std::size_t> /*max_per_address*/,
                                         TaskSystem* /*tasks*/) {
    throw std::invalid_argument(no_udp);
}

std::unique_ptr<UdpTransport> connect_udp(const std::string& /*host*/, std::uint16_t /*port*/) {
    throw std::invalid_argument(no_udp);
}

TransportFactory udp_connector(const std::string& /*host*/, std::uint16_t /*port*/) {
    throw std::invalid_argument(no_udp);
}
#endif

#ifndef SHEAF_HAS_WEBSOCKET
constexpr const char* no_websocket =
    "WebSocket is not in this build: it needs Boost.Beast, and the CMake option SHEAF_WITH_WEBSOCKET";

WebSocketListener listen_websocket(const std::string& /*address*/, std::size_t /*max_peers*/,
                                   std::optional<std::size_t> /*max_per_address*/) {
    throw std::invalid_argument(no_websocket);
}

TransportFactory websocket_connector(const std::string& /*url*/) {
    throw std::invalid_argument(no_websocket);
}
#endif

}  // namespace sheaf::detail
