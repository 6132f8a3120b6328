#pragma once

#include <sheaf/server/server_options.hpp>

#include <limits>

namespace sheaf::detail {

/// Where a server listens.
struct ListenerInfo {
    std::uint16_t port = 0;  ///< Of UDP.
    /// The UDP socket's buffer, in datagrams.
    std::size_t receive_capacity = std::numeric_limits<std::size_t>::max();
    std::string websocket_url{};
    bool is_websocket_open = false;  ///< Other machines can reach it.
};

/// An address of the server's that other machines can reach, or empty. A game's own transports are its own concern.
std::string find_open_address(const ServerOptions& options, const ListenerInfo& info);

/// Opens each transport that the options name, and gives them as one. Throws as `Server`'s constructor does.
std::unique_ptr<Transport> open_listeners(const ServerOptions& options, ListenerInfo& info);

}  // namespace sheaf::detail
