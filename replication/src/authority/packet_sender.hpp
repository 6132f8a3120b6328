#pragma once

#include "authority/packet_builder.hpp"
#include "authority/tick_changes.hpp"

#include <vector>

namespace sheaf::detail {

/// Spends each connection's byte budget on its pending channels, and learns the fate of what it sent.
class PacketSender {
public:
    PacketSender(BunchWriter& bunches, ContentCache& contents, TickChanges& changes, const AuthorityOptions& options,
                 WorkCounters& counters)
        : bunches_(bunches), contents_(contents), changes_(changes), options_(options), counters_(counters) {}

    /// Before the first connection of a tick.
    void start_tick(Version newest);
    void take_acks(Links& links, std::uint64_t tick, NetTime now);
    void send(Link& link, std::uint64_t tick, NetTime now, Authority::PacketSink sink);
    /// See `Authority::send_last_calls`.
    std::size_t send_last_calls(Link& link, std::uint64_t tick, NetTime now, std::size_t max_bytes,
                                Authority::PacketSink sink);

private:
    static constexpr std::size_t most_prefetched_actors = 256;

    enum class Turn : std::uint8_t { finished, has_more, deferred };

    void take_fates(Link& link, std::uint64_t tick, NetTime now);
    void send_pending(PacketBuilder& packets, std::size_t allowance);
    void serve_marked(PacketBuilder& packets, std::size_t until_bits);
    void prefetch_turns(const ChannelTable& channels);
    void serve(PacketBuilder& packets, PendingChannels& pending, std::size_t until_bits);

    /// Sends from the front for as long as each turn is one small update, and gives how many those were.
    std::size_t send_short(PacketBuilder& packets, std::span<const Slot> slots, std::size_t until_bits);
    const ShortUpdate* find_short_update(const Link& link, Slot slot);
    Turn take_turn(PacketBuilder& packets, Slot slot);
    Turn send_part(PacketBuilder& packets, Slot slot, PinnedBunch& bunch);
    void report(const PacketBuilder& packets, Slot slot);
    static void report_part(const PacketBuilder& packets, Slot slot, PinnedBunch& bunch, const Fragment& part);

    BunchWriter& bunches_;
    ContentCache& contents_;
    TickChanges& changes_;
    const AuthorityOptions& options_;
    WorkCounters& counters_;
    PacketBuilder::Shared shared_{bunches_, options_, counters_};

    NetTime last_tick_{0};
    NetTime last_stall_ = NetTime::min();  ///< When it ended. No ack is awaited from before then.
    std::vector<DeliveryStatus> fates_;
    Version newest_ = 0;
    std::vector<Slot> marked_;
    /// For the connection in turn, the index in `changes_` of each marked channel that is in step.
    std::vector<std::uint32_t> change_of_slot_;
    std::vector<const ActorRecord*> cold_actors_;
    /// Whether the last connection found nearly all its content encoded by an earlier one.
    bool is_content_warm_ = false;
    /// Channels that wait for others to finish.
    std::vector<Slot> deferred_;
    BitWriter part_bits_;
};

}  // namespace sheaf::detail
