#pragma once

#include "authority/encode/shared_updates.hpp"
#include "authority/pack/packet_builder.hpp"

#include <span>
#include <vector>

namespace sheaf::detail {

/// After a send: what the channel's pending changes wait for, in a trace's words, or empty. Each way in which `Packer`
/// can put a channel off has a case here. `throttled` are the audiences that the actor's update rate holds back.
std::string_view wait_of(const ClientConnection& client, ChannelId id, AudienceSet throttled);

/// Spends one connection's byte budget on its pending channels.
class Packer {
public:
    Packer(BunchWriter& bunches, ContentCache& contents, SharedUpdates& updates, const PackContext& context)
        : bunches_(bunches), contents_(contents), updates_(updates), context_(context) {}

    /// Before the first connection of a tick.
    void start_tick(Version newest);
    void pack(ClientConnection& client, NetTime now, Authority::PacketSink sink);
    /// One round of a goodbye, whatever the budget: the channels with reliable calls, and those that they may wait
    /// for. Returns the bytes sent.
    std::size_t pack_last_calls(ClientConnection& client, NetTime now, std::size_t max_bytes,
                                Authority::PacketSink sink);

private:
    /// How a channel's turn ended. A `blocked` one can go on only after other channels have finished.
    enum class Turn : std::uint8_t { finished, has_more, blocked };

    void send_pending(PacketBuilder& packets, std::size_t allowance_bits);
    /// Gives the marked channels a turn each, and leaves those that do not finish waiting.
    void serve_marked(PacketBuilder& packets, std::size_t until_bits);
    void serve_waiting(PacketBuilder& packets, WaitingChannels& waiting, std::size_t until_bits);

    /// Writes one bunch or fragment for any channel.
    Turn take_turn(PacketBuilder& packets, ChannelId channel);
    Turn send_fragment(PacketBuilder& packets, ChannelId channel, ReliableBunch& bunch);
    /// Writes the bits that `take_turn` would, for as many channels from the front as have one short update each.
    /// Returns how many those were.
    std::size_t send_short(PacketBuilder& packets, std::span<const ChannelId> channels, std::size_t until_bits);
    const ShortUpdate* find_short_update(const ClientConnection& client, ChannelId channel);
    void prefetch_marked(const ClientConnection& client);

    BunchWriter& bunches_;
    ContentCache& contents_;
    SharedUpdates& updates_;
    PackContext context_;
    PacketBuilder::Buffers buffers_;
    Version newest_ = 0;
    /// Whether the last connection found nearly all its content encoded for an earlier one.
    bool is_content_warm_ = false;

    // Of the connection that is being packed.
    std::vector<ChannelId> marked_;
    std::vector<ChannelId> blocked_;
    /// By channel id, for the marked ones on the shared baseline: the index in `updates_`.
    std::vector<std::uint32_t> update_of_;
    std::vector<const ActorRecord*> cold_actors_;
    BitWriter fragment_bits_;
};

}  // namespace sheaf::detail
