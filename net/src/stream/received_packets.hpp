#pragma once

#include "stream/ack_block.hpp"

#include <array>
#include <bitset>
#include <cstddef>
#include <limits>

namespace sheaf::detail {

/// Remembers which recent packets were accepted, and chooses the acks for each header.
class ReceivedPackets {
public:
    explicit ReceivedPackets(PacketNumber first);

    [[nodiscard]] PacketNumber newest() const { return newest_; }

    /// False for a packet that was accepted before, or is too old to tell.
    [[nodiscard]] bool is_new(PacketNumber number) const;

    /// A packet sent wide is too far ahead of what its sender knows to be acked narrow.
    void note_wide(PacketNumber number);

    void accept(PacketNumber number, bool wants_ack, NetTime now);

    [[nodiscard]] bool owes_ack() const { return oldest_owed_ != none; }

    void choose_acks(AckBlock& block) const;

    /// Records that a header went out whose newest ack was `newest_acked`, chosen since the last `accept`.
    void on_header_sent(PacketNumber newest_acked);

private:
    static constexpr PacketNumber window = 4096;
    /// An ack is in this many headers, so at 50% loss one in 256 goes missing.
    static constexpr std::size_t repeats = 8;
    static constexpr PacketNumber none = std::numeric_limits<PacketNumber>::max();

    [[nodiscard]] bool accepted(PacketNumber number) const { return accepted_[number % window]; }
    [[nodiscard]] PacketNumber window_start() const;
    /// Lists what was accepted from `high` down to `low`. Gives the newest packet that did not fit, or 0.
    PacketNumber list_down(AckBlock& block, PacketNumber high, PacketNumber low) const;

    std::bitset<window> accepted_;
    PacketNumber first_;
    PacketNumber newest_;
    PacketNumber newest_wide_ = 0;
    PacketNumber newest_listed_;
    PacketNumber newest_wanting_ack_ = 0;
    AckBlock::Stamp newest_arrival_ = 0;  ///< Of that packet.
    PacketNumber oldest_owed_ = none;
    /// For the next header and those just before it, the oldest packet that each was the first to ack.
    std::array<PacketNumber, repeats> floors_{};
    std::size_t next_header_ = 0;
};

}  // namespace sheaf::detail
