#pragma once

#include "authority/pack/packet_builder.hpp"
#include "authority/pack/run_order.hpp"
#include "authority/pack/tie_planner.hpp"

#include <sheaf/replication/export.hpp>

#include <span>
#include <vector>

namespace sheaf::detail {

/// After a send: what the channel's pending changes wait for, in a trace's words, or empty. Each way in which `Packer`
/// can put a channel off has a case here. `throttled` are the audiences that the actor's update rate holds back.
SHEAF_REPLICATION_API std::string_view wait_of(const ClientConnection& client, ChannelSlot slot, AudienceSet throttled);

/// Refills the connection's budget for this tick. Returns its bits, or zero if runs cannot go out now. They go ahead
/// of all else, so they must not pass updates that wait for their turn by priority.
std::size_t start_budget(ClientConnection& client, const AuthorityOptions& options, NetTime now);

/// Spends one connection's byte budget on its runs and its pending channels. It writes only that connection and
/// itself, so each thread has one.
class Packer {
public:
    Packer(const EncodeContext& context, const std::uint64_t& tick)
        : contents_(context, counters),
          bunches_(context.package_map, contents_, outbox),
          tools_{tick, counters, bunches_, outbox} {}

    WorkCounters counters;
    Outbox outbox;

    BunchWriter& bunches() { return bunches_; }
    /// Call it whenever records may have changed.
    void forget_contents() { contents_.clear(); }

    /// Call it after `start_budget`.
    void pack(ClientConnection& client, const Runs& runs, Version newest, NetTime now);
    /// One round of a goodbye, whatever the budget: the channels with reliable calls, and those that they may wait for.
    /// Returns the bytes sent.
    std::size_t pack_last_calls(ClientConnection& client, NetTime now, std::size_t max_bytes);

private:
    /// How a channel's turn ended. A `blocked` one can go on only after other channels have finished.
    enum class Turn : std::uint8_t { finished, has_more, blocked };

    void send_runs(PacketBuilder& packets, std::span<const Run> runs);
    void send_pending(PacketBuilder& packets, std::size_t allowance_bits);
    /// Gives the marked channels a turn each, and leaves those that do not finish waiting.
    void serve_marked(PacketBuilder& packets, std::size_t until_bits);
    void serve_waiting(PacketBuilder& packets, WaitingChannels& waiting, std::size_t until_bits);

    /// Writes one bunch or fragment for any channel, along with those that it is tied to.
    Turn take_turn(PacketBuilder& packets, ChannelSlot channel);
    Turn send_tied(PacketBuilder& packets, ChannelSlot channel, ChannelTies::TiedSet& set);
    Turn send_alone(PacketBuilder& packets, ChannelSlot channel);
    Turn send_close(PacketBuilder& packets, ChannelSlot channel);
    Turn send_fragment(PacketBuilder& packets, ChannelSlot channel, ReliableBunch& bunch);

    ContentCache contents_;
    BunchWriter bunches_;
    PacketBuilder::Tools tools_;
    TiePlanner tie_planner_{bunches_};

    // Of the connection that is being packed.
    RunOrder run_order_;
    std::vector<ChannelSlot> marked_;
    /// The same by their ids, whose rising order makes the shortest steps.
    ChannelSet marked_ids_;
    std::vector<ChannelId> ids_;
    std::vector<ChannelSlot> slots_by_id_;
    std::vector<ChannelSlot> blocked_;
    BitWriter fragment_bits_;
};

}  // namespace sheaf::detail
