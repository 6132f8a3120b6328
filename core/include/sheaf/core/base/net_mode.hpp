#pragma once

#include <cstdint>

namespace sheaf {

/// What part this engine plays in a match.
enum class NetMode : std::uint8_t {
    standalone,        ///< The authority and a local player, with no socket.
    dedicated_server,  ///< The authority, with no local player.
    listen_server,     ///< The authority, a local player and remote clients.
    client,
};

/// Whether an object is the original or a client's copy of it.
enum class NetRole : std::uint8_t { authority, proxy };

/// Why an actor or a component stops playing.
enum class EndPlayReason : std::uint8_t {
    destroyed,
    irrelevant,  ///< It still exists on the server, but is no longer relevant to this client.
    travel,
    quit,
};

}  // namespace sheaf
