#pragma once

#include "authority/bunch_writer.hpp"
#include "authority/short_bunches.hpp"

#include <sheaf/replication/detail/authority.hpp>

#include <array>

namespace sheaf::detail {

/// Packs one connection's bunches of one tick into packets, and hands each over when it is full.
class PacketBuilder {
public:
    /// What the builders of all connections have in common.
    struct Shared {
        BunchWriter& bunches;
        const AuthorityOptions& options;
        WorkCounters& counters;
        BitWriter packet{};
        std::array<BitCode, 256> short_codes{};
    };

    PacketBuilder(Shared& shared, Link& connection_link, std::uint64_t tick, NetTime now, Authority::PacketSink sink)
        : link(connection_link), shared_(shared), packet_(shared.packet), tick_(tick), now_(now), sink_(sink) {}

    Link& link;

    /// Keeps its packets below the largest size. A part of a bunch still fits, as headers never take their full
    /// reserve.
    void leave_spare(std::size_t bytes) { limit_ -= bytes * 8; }
    /// Chooses the code for channel numbers in the packets that begin from now on.
    void expect_step(std::size_t usual_step);

    /// `write(out, room)` appends a bunch if it fits. Gives false if it does not fit even into a packet of its own.
    bool append(Slot slot, FunctionRef<bool(BitWriter&, std::size_t)> write);
    /// The same bits for short bunches, many at once. They cannot be reported.
    ShortBunches start_short(std::size_t until_bits) const {
        const std::size_t room = bunches_in_packet_ > 0 ? limit_ - packet_.size() : 0;
        return {shared_.short_codes, slots_, room, until_bits - bits(), shared_.bunches.last_shape};
    }
    void append(const ShortBunches& bunches) {
        packet_.write_all(bunches.codes());
        bunches_in_packet_ += bunches.codes().size();
        slots_ = bunches.slots();
        shared_.bunches.last_shape = bunches.last_shape();
    }
    /// Traces the bunch that was last appended.
    void report(Slot slot, TracedBunch& traced) const;

    /// Drops a packet that has no bunch.
    void end_packet();
    /// A packet with no bunch that still wants an ack.
    void send_probe();
    void send_acks();

    /// So far in this tick, with the packet that is being filled.
    std::size_t bits() const { return bits_sent_ + packet_.size(); }
    std::size_t bunches() const { return bunches_sent_ + bunches_in_packet_; }

private:
    void begin_packet();
    void finish_packet();
    void transmit(bool wants_ack);

    Shared& shared_;
    BitWriter& packet_;
    std::uint64_t tick_;
    NetTime now_;
    Authority::PacketSink sink_;
    std::size_t limit_ = link.max_packet_bytes * 8 - SlotSequence::end_bits;

    unsigned slot_order_ = 0;
    PacketNumber number_ = 0;
    SlotSequence slots_;
    std::size_t bunch_start_ = 0;
    std::size_t body_start_ = 0;
    std::size_t bunches_in_packet_ = 0;
    std::size_t bunches_sent_ = 0;
    std::size_t bits_sent_ = 0;
};

}  // namespace sheaf::detail
