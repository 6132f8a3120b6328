#pragma once

#include <sheaf/os/os.hpp>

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
    /// Whether the peer has passed address validation.
    [[nodiscard]] virtual bool is_validated(const ENetPeer& peer) const = 0;
    [[nodiscard]] virtual bool accepts_disconnection(const ENetPeer& peer, std::uint32_t data) const = 0;
    /// As `MessageCheck`.
    [[nodiscard]] virtual bool accepts_message(const ENetPeer& peer, std::span<const std::uint8_t> bytes,
                                               std::size_t waiting, bool is_out_of_order) const = 0;

protected:
    ~PeerChecks() = default;
};

/// Removes the commands that ENet must not act on from a datagram for `host`, and returns whether
/// any is left. ENet would allocate what a command declares, and move its windows, before Sheaf could check anything.
/// A removed command is not acked, so a genuine one is resent.
///
/// Afterwards a peer holds at most one incomplete message and 64 out-of-order ones, and none before it is validated.
/// The host's events must all have been taken. Game packets are removed too: see `EnetPacketHeader`.
[[nodiscard]] bool filter_datagram(os::Datagram& datagram, ENetHost& host, const PeerChecks& checks);

}  // namespace sheaf::detail
