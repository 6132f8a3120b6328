#pragma once

#include "authority/bunch_writer.hpp"

#include <sheaf/replication/detail/authority.hpp>

#include <vector>

namespace sheaf::detail {

/// Spends each connection's byte budget on its pending channels, and learns the fate of what it sent.
class PacketSender {
public:
    PacketSender(BunchWriter& bunches, const AuthorityOptions& options, WorkCounters& counters)
        : bunches_(bunches), options_(options), counters_(counters) {}

    void send(Link& link, std::uint64_t tick, NetTime now, Authority::PacketSink sink);

private:
    enum class Turn : std::uint8_t { finished, has_more, deferred };

    /// One connection's send in one tick.
    struct Flush {
        Link& link;
        std::uint64_t tick;
        NetTime now;
        Authority::PacketSink sink;
        unsigned slot_order = 0;
        std::size_t bits_sent = 0;  ///< In finished packets.
    };

    void take_fates(const Flush& flush);
    void probe_if_unanswered(Flush& flush);
    void send_pending(Flush& flush);
    void serve(Flush& flush, PendingChannels& pending, std::size_t until_bits);
    Turn take_turn(Flush& flush, Slot slot);
    Turn send_part(Flush& flush, Slot slot, PinnedBunch& bunch);

    /// `write(room)` appends a bunch if it fits. Gives false if it does not fit even into a packet of its own.
    bool append(Flush& flush, Slot slot, FunctionRef<bool(std::size_t)> write);
    void report(const Flush& flush, Slot slot, TracedBunch& traced) const;
    void report_part(const Flush& flush, Slot slot, PinnedBunch& bunch, const Part& part) const;
    void begin_packet(Flush& flush);
    /// Drops a packet that has no bunch.
    void end_packet(Flush& flush);
    void finish_packet(Flush& flush);
    void transmit(Flush& flush, bool has_bunches);

    BunchWriter& bunches_;
    const AuthorityOptions& options_;
    WorkCounters& counters_;

    std::vector<PacketFate> fates_;
    /// Split bunches that wait for others to finish.
    std::vector<Slot> deferred_;
    BitWriter packet_;
    PacketNumber number_ = 0;
    SlotSequence slots_;
    std::size_t bunches_in_packet_ = 0;
    std::size_t last_bunch_bits_ = 0;
    std::size_t last_channel_bits_ = 0;
};

}  // namespace sheaf::detail
