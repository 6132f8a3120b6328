#pragma once

#include <enet/enet.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace sheaf::detail {

inline constexpr std::uint8_t enet_message_channel = 0;
inline constexpr std::uint8_t enet_packet_channel = 1;
inline constexpr std::size_t enet_channel_count = 2;

/// What `filter_datagram` must know of a peer beyond ENet's own state.
class PeerChecks {
public:
    /// Whether the peer has passed the challenge.
    [[nodiscard]] virtual bool is_proven(const ENetPeer& peer) const = 0;
    [[nodiscard]] virtual bool accepts_disconnection(const ENetPeer& peer, std::uint32_t data) const = 0;
    /// As `MessageCheck`.
    [[nodiscard]] virtual bool accepts_message(const ENetPeer& peer, std::span<const std::uint8_t> bytes,
                                               std::size_t waiting, bool is_early) const = 0;

protected:
    ~PeerChecks() = default;
};

/// Removes from the datagram that `host` has just received each command that ENet must not act on, and tells whether
/// any is left. ENet would allocate what a command declares, and move its windows, before Sheaf could check anything.
/// A removed command is not acknowledged, so a genuine one comes again.
///
/// Afterwards a peer holds at most one incomplete message and 64 early ones, and none before it is proven.
[[nodiscard]] bool filter_datagram(ENetHost& host, const PeerChecks& checks);

}  // namespace sheaf::detail
