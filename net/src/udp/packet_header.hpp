#pragma once

#include <sheaf/net/detail/packet_limits.hpp>

#include "udp/datagram_filter.hpp"

#include <enet/enet.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace sheaf::detail {

/// What precedes a game packet in its datagram: ENet's header without a time, and one unsequenced command.
///
/// Sheaf writes and reads it itself. ENet's queues cost three allocations a packet on each side. Its throttle silently
/// drops packets when the round trip rises, and a forged packet can move its window for duplicates.
struct EnetPacketHeader {
    static constexpr std::size_t size = offsetof(ENetProtocolHeader, sentTime) + sizeof(ENetProtocolSendUnsequenced);

    std::uint16_t recipient = 0;  ///< The connection's slot at the receiver, and its session there.
    std::uint16_t group = 0;      ///< Counts the packets. Sheaf ignores it, since the cipher detects duplicates.

    [[nodiscard]] static std::uint16_t recipient_of(unsigned slot, unsigned session) {
        return static_cast<std::uint16_t>(slot | (session << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
    }
    [[nodiscard]] std::size_t slot() const { return recipient & ENET_PROTOCOL_MAXIMUM_PEER_ID; }

    /// Writes the start of `datagram`, whose remainder is the packet.
    void write(std::span<std::uint8_t> datagram) const {
        const auto write_field = [&](std::size_t at, std::size_t value) {
            datagram[at] = static_cast<std::uint8_t>(value >> 8U);
            datagram[at + 1] = static_cast<std::uint8_t>(value);
        };
        write_field(recipient_at, recipient);
        write_field(command_at, command_and_channel);
        write_field(sequence_at, 0);
        write_field(group_at, group);
        write_field(length_at, datagram.size() - size);
    }

    /// Returns nothing unless the datagram is one game packet within the size limit, and nothing else.
    [[nodiscard]] static std::optional<EnetPacketHeader> read(std::span<const std::uint8_t> datagram) {
        if (datagram.size() < size || datagram.size() > size + largest_packet_limit) return std::nullopt;
        const auto field = [&](std::size_t at) {
            return static_cast<std::uint16_t>((datagram[at] << 8U) | datagram[at + 1]);
        };
        const bool is_packet = (field(recipient_at) & ENET_PROTOCOL_HEADER_FLAG_MASK) == 0 &&
                               field(command_at) == command_and_channel && field(length_at) == datagram.size() - size;
        if (!is_packet) return std::nullopt;
        return EnetPacketHeader{field(recipient_at), field(group_at)};
    }

private:
    // Five fields of 16 bits, each with its high byte first.
    static constexpr std::size_t recipient_at = 0;
    static constexpr std::size_t command_at = 2;
    static constexpr std::size_t sequence_at = 4;
    static constexpr std::size_t group_at = 6;
    static constexpr std::size_t length_at = 8;
    static_assert(length_at + 2 == size);

    static constexpr unsigned command =
        unsigned{ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED} | unsigned{ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED};
    static constexpr unsigned command_and_channel = (command << 8U) | enet_packet_channel;
};

}  // namespace sheaf::detail
