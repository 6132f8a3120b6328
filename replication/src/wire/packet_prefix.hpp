#pragma once

#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>

#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

/// A packet that goes with a goodbye is this much smaller than the largest, so that the reliable message that the host
/// wraps around it still fits into one datagram.
inline constexpr std::size_t last_packet_spare_bytes = 8;

/// What comes before the bunches in a packet from the server.
struct PacketPrefix {
    static constexpr unsigned tick_order = 10;
    static constexpr unsigned channel_order_bits = 4;
    static constexpr std::size_t max_bits = 128;

    std::uint64_t tick = 0;
    unsigned channel_order = 0;  ///< For the packet's `ChannelSequence`.
};

inline void write_packet_prefix(BitWriter& out, const PacketPrefix& prefix) {
    out.write_varint(prefix.tick, PacketPrefix::tick_order);
    out.write(prefix.channel_order, PacketPrefix::channel_order_bits);
}

inline PacketPrefix read_packet_prefix(BitReader& in) {
    const std::uint64_t tick = in.read_varint(PacketPrefix::tick_order);
    return {tick, static_cast<unsigned>(in.read(PacketPrefix::channel_order_bits))};
}

}  // namespace sheaf::detail
