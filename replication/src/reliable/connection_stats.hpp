#pragma once

#include <sheaf/core/world/connection.hpp>
#include <sheaf/net/detail/packet_stream.hpp>

namespace sheaf::detail {

inline ConnectionStats connection_stats(const PacketStream& stream, std::size_t queued_bytes,
                                        std::uint64_t refused_calls) {
    const PacketStats packets = stream.stats();
    return {.round_trip = packets.round_trip,
            .loss = packets.loss,
            .sent_bytes_per_second = packets.send_bytes_per_second,
            .received_bytes_per_second = packets.receive_bytes_per_second,
            .sent_bytes = packets.bytes_sent,
            .received_bytes = packets.bytes_received,
            .sent_packets = packets.packets_sent,
            .lost_packets = packets.packets_lost,
            .queued_bytes = queued_bytes,
            .refused_calls = refused_calls};
}

}  // namespace sheaf::detail
