#pragma once

#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/net/detail/packet_stream.hpp>
#include <sheaf/net/export.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace sheaf::detail {

/// A narrow number is at most this far ahead of the newest one that its reader knows. The other 57,344 values stand
/// for the past, so that a very late packet is not taken for a new one.
inline constexpr PacketNumber narrow_reach = 8192;

struct WireNumber {
    PacketNumber number = 0;
    bool wide = false;

    [[nodiscard]] unsigned bits() const { return wide ? 33 : 17; }

    void write(BitWriter& writer) const { writer.write((number << 1) | (wide ? 1 : 0), bits()); }

    /// Reconstructs the full number from its low bits. One that would be below 1 is returned as 0.
    [[nodiscard]] static WireNumber read(BitReader& reader, PacketNumber newest_known) {
        const bool is_wide = reader.read_bool();
        const unsigned width = is_wide ? 32 : 16;
        const PacketNumber highest = newest_known + (is_wide ? PacketNumber{1} << 31 : narrow_reach);
        const PacketNumber behind = low_bits(highest - reader.read(width), width);
        return {.number = behind < highest ? highest - behind : 0, .wide = is_wide};
    }
};

/// The acks in one header: ranges of accepted packets, newest first. On the wire:
///
///     1 bit      any acks; if 0, nothing follows
///     1 bit      fresh
///     16 bits    if fresh, the arrival stamp
///     number     the newest packet acked
///     varint(3)  the first range's length - 1
///     varint(0)  how many more ranges follow, and for each:
///     varint(0)  the gap's length - 1
///     varint(0)  the range's length - 1
class SHEAF_NET_API AckBlock {
public:
    /// The room that a header has after a wide packet number.
    static constexpr std::size_t max_bits = PacketStream::max_header_bits - 33;

    struct Range {
        PacketNumber low;
        PacketNumber high;
    };

    /// When the newest packet that wanted an ack arrived: the low bits of its receiver's clock, in milliseconds.
    using Stamp = std::uint16_t;
    static constexpr unsigned stamp_bits = 16;
    [[nodiscard]] static Stamp stamp_of(NetTime time) { return static_cast<Stamp>(std::llround(time.count() * 1000)); }

    /// A `fresh` block acks some packet for the first time, so it gives the sender a round-trip sample. Only such a
    /// block carries `arrival`.
    void reset(bool fresh, bool wide, Stamp arrival = 0);

    /// Adds a range below the last one, with a gap between. False if the block has no room for it.
    bool add(Range range);

    void write(BitWriter& writer) const;

    /// Fails the reader on a block that is too large or acks a packet outside `sent`.
    void read(BitReader& reader, Range sent, PacketNumber largest_acked);

    [[nodiscard]] std::span<const Range> ranges() const { return {ranges_.data(), count_}; }
    [[nodiscard]] bool fresh() const { return fresh_; }
    [[nodiscard]] Stamp arrival() const { return arrival_; }
    [[nodiscard]] std::size_t bits() const { return count_ == 0 ? 1 : range_bits_ + varint_bits(count_ - 1); }

private:
    std::size_t count_ = 0;
    std::size_t range_bits_ = 0;  // The size on the wire, without the count of ranges.
    Stamp arrival_ = 0;
    bool fresh_ = false;
    bool wide_ = false;
    // A range takes at least two bits. The array is left uninitialised, since a block is made for every packet.
    std::array<Range, max_bits / 2> ranges_;
};

}  // namespace sheaf::detail
