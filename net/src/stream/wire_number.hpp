#pragma once

#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/net/detail/packet_stream.hpp>

// A packet number on the wire: a `wide` bit, then its low 16 bits, or 32 if wide.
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

}  // namespace sheaf::detail
