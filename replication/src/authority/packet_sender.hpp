#pragma once

#include "authority/packet_builder.hpp"

#include <vector>

namespace sheaf::detail {

/// Spends each connection's byte budget on its pending channels, and learns the fate of what it sent.
class PacketSender {
public:
    PacketSender(BunchWriter& bunches, const AuthorityOptions& options, WorkCounters& counters)
        : bunches_(bunches), options_(options), counters_(counters) {}

    /// Before the first connection of a tick.
    void start_tick(NetTime now);
    void send(Link& link, std::uint64_t tick, NetTime now, Authority::PacketSink sink);

private:
    enum class Turn : std::uint8_t { finished, has_more, deferred };

    void take_fates(Link& link, std::uint64_t tick, NetTime now);
    void send_pending(PacketBuilder& packets, std::size_t allowance);
    void serve_marked(PacketBuilder& packets, std::size_t until_bits);
    void prefetch_actors(const ChannelTable& channels) const;
    void serve(PacketBuilder& packets, PendingChannels& pending, std::size_t until_bits);

    /// A short cut for the usual turn, which is one small update. Gives false if this is another.
    bool send_short(PacketBuilder& packets, Slot slot);
    Turn take_turn(PacketBuilder& packets, Slot slot);
    Turn send_part(PacketBuilder& packets, Slot slot, PinnedBunch& bunch);
    void report(const PacketBuilder& packets, Slot slot);
    static void report_part(const PacketBuilder& packets, Slot slot, PinnedBunch& bunch, const Part& part);

    BunchWriter& bunches_;
    const AuthorityOptions& options_;
    WorkCounters& counters_;
    PacketBuilder::Shared shared_{bunches_, options_, counters_};

    NetTime last_tick_{0};
    NetTime last_stall_ = NetTime::min();  ///< When it ended. No ack is awaited from before then.
    std::vector<PacketFate> fates_;
    std::vector<Slot> marked_;
    /// Whether the last connection found nearly all its content encoded by an earlier one.
    bool is_content_warm_ = false;
    /// Channels that wait for others to finish.
    std::vector<Slot> deferred_;
};

}  // namespace sheaf::detail
