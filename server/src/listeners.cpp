#include "listeners.hpp"

#include <sheaf/net/detail/udp_transport.hpp>
#include <sheaf/net/detail/websocket_transport.hpp>

#include <algorithm>

namespace sheaf::detail {

std::string find_open_address(const ServerOptions& options, const ListenerInfo& info) {
    const bool is_local = options.bind_address == "localhost" || options.bind_address.starts_with("127.");
    if (options.listens_on_udp && options.net_mode != NetMode::standalone && !is_local) return options.bind_address;
    return info.is_websocket_open ? info.websocket_url : std::string();
}

std::unique_ptr<Transport> open_listeners(const ServerOptions& options, ListenerInfo& info) {
    // Connections beyond the player slots, so that a few stalled handshakes keep nobody out.
    constexpr std::size_t spare_handshakes = 16;
    const std::size_t max_peers = std::min(options.max_clients + spare_handshakes, max_udp_peers);

    std::vector<std::unique_ptr<Transport>> listeners;
    if (options.listens_on_udp) {
        std::unique_ptr<UdpTransport> udp =
            listen_udp(options.bind_address, options.port, max_peers, std::nullopt, options.task_system.get());
        info.port = udp->port();
        info.receive_capacity = udp->receive_capacity();

        // Its ids are as the layers above need them, so alone it is spared the translation.
        if (options.websocket_address.empty() && options.transports.empty()) return udp;
        listeners.push_back(std::move(udp));
    }
    if (!options.websocket_address.empty()) {
        WebSocketListener websocket = listen_websocket(options.websocket_address, max_peers);
        info.websocket_url = websocket.url;
        info.is_websocket_open = !websocket.is_loopback;
        listeners.push_back(std::move(websocket.transport));
    }
    for (const TransportFactory& factory : options.transports) listeners.push_back(open_transport(factory));
    if (listeners.empty())
        throw std::invalid_argument("a server that does not listen on UDP needs WebSocket or a transport of its own");
    return combine_listeners(std::move(listeners));
}

}  // namespace sheaf::detail
