#pragma once

#include <sheaf/net/detail/packet_stream.hpp>

#include <catch.hpp>

#include <cstdint>
#include <optional>
#include <vector>

// Moves packets between PacketStreams by hand. A packet is a header and one bit that says whether it wants an ack.
namespace stream_pair {

using namespace sheaf::detail;
using Bytes = std::vector<std::uint8_t>;
using Statuses = std::vector<DeliveryStatus>;

inline Bytes send(PacketStream& stream, double now, bool wants_ack = true) {
    BitWriter writer;
    const std::size_t predicted = stream.header_bits();
    stream.begin_packet(writer, NetTime{now});
    if (writer.size() != predicted || predicted > PacketStream::max_header_bits) {
        FAIL("a header of " << writer.size() << " bits was predicted as " << predicted);
    }
    writer.write_bool(wants_ack);
    stream.end_packet(writer.bytes().size(), wants_ack);
    return {writer.bytes().begin(), writer.bytes().end()};
}

inline std::optional<PacketNumber> receive(PacketStream& stream, const Bytes& packet, double now, bool accept = true) {
    BitReader reader(packet);
    const std::optional<PacketNumber> number = stream.read_header(reader, NetTime{now});
    if (reader.failed()) FAIL("a well-formed packet was called malformed");
    if (number && accept) stream.accept(*number, reader.read_bool());
    return number;
}

inline Statuses poll_statuses(PacketStream& stream, double now) {
    Statuses out;
    stream.poll(NetTime{now}, out);
    return out;
}

inline DeliveryStatus acked(PacketNumber number) {
    return {.number = number, .acked = true};
}

inline DeliveryStatus lost(PacketNumber number) {
    return {.number = number, .acked = false};
}

}  // namespace stream_pair
