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

    /// A wide number means that the sender's largest acked packet is far behind, so the ack must be wide too.
    void on_wide_number(PacketNumber number);

    void accept(PacketNumber number, bool wants_ack, NetTime now);

    [[nodiscard]] bool owes_ack() const { return oldest_owed_ != none; }

    void choose_acks(AckBlock& block) const;

    /// Records that a header was sent. Its acks, up to `largest_acked`, must have been chosen after the last `accept`.
    void on_header_sent(PacketNumber largest_acked);

private:
    static constexpr PacketNumber window = 4096;
    /// Each ack is repeated in this many headers, so even at 50% loss only one in 256 never arrives.
    static constexpr std::size_t repeats = 8;
    static constexpr PacketNumber none = std::numeric_limits<PacketNumber>::max();

    [[nodiscard]] bool accepted(PacketNumber number) const { return accepted_[number % window]; }
    [[nodiscard]] PacketNumber window_start() const;
    /// Lists the accepted packets from `high` down to `low`. Returns the newest packet that did not fit, or 0.
    PacketNumber list_acks(AckBlock& block, PacketNumber high, PacketNumber low) const;

    std::bitset<window> accepted_;
    PacketNumber first_;
    PacketNumber newest_;
    PacketNumber newest_wide_ = 0;
    PacketNumber largest_ack_sent_;
    PacketNumber newest_wanting_ack_ = 0;
    AckBlock::Stamp newest_arrival_ = 0;  ///< Of that packet.
    PacketNumber oldest_owed_ = none;     ///< The oldest packet that wants an ack and has had none.
    /// A ring over the last `repeats` headers: the oldest packet that each acked for the first time. A header lists
    /// acks down to the minimum of these, which is how each ack comes to be repeated.
    std::array<PacketNumber, repeats> oldest_new_acks_{};
    std::size_t next_header_ = 0;
};

}  // namespace sheaf::detail
