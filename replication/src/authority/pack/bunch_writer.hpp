#pragma once

#include "authority/client_connection.hpp"
#include "authority/encode/content_cache.hpp"
#include "authority/pack/outbox.hpp"

#include <optional>
#include <vector>

namespace sheaf::detail {

/// Puts what differs between connections around an actor's shared content: the header, exports and calls.
class BunchWriter {
public:
    BunchWriter(const PackageMap& package_map, ContentCache& contents, Outbox& outbox)
        : package_map_(package_map), contents_(contents), outbox_(outbox) {}

    /// The longest bunch, or fragment, that fits into any packet of the connection.
    static std::size_t capacity_bits(const ClientConnection& client);

    /// Later bunches of a packet leave out the exports and the spawn that earlier ones had.
    void start_packet();

    /// For a channel with no reliable bunch. It is valid until other content is asked for.
    const EncodedContent& content_for(const ClientConnection& client, ChannelSlot channel) {
        return contents_.get(client.channels.actor(channel), key_for(client, channel));
    }

    /// Whether the content must go as a reliable bunch. It goes again with each packet of calls, so it must leave them
    /// room.
    [[nodiscard]] static bool is_too_large(const ClientConnection& client, ChannelSlot channel,
                                           const EncodedContent& content);
    /// The most that `write_update` takes with all of the channel's unsent calls.
    [[nodiscard]] std::size_t most_bits_of_update(ClientConnection& client, ChannelSlot channel);

    /// These append a general or a sibling bunch, and note its exports and calls in the packet's record. If it would
    /// take more than `room` bits they return false, having changed nothing but `out`, which the caller truncates.
    bool write_update(BitWriter& out, std::size_t room, ClientConnection& client, ChannelSlot channel,
                      const EncodedContent& content);
    /// The close of a destroyed placed actor, for a client that may never have had its channel.
    bool write_missing_actor(BitWriter& out, std::size_t room, ClientConnection& client, ChannelSlot channel);
    /// Encodes all that the channel has to send as its reliable bunch.
    void make_reliable(ClientConnection& client, ChannelSlot channel);
    /// The same for a closing channel that has nothing but its close to send.
    void make_reliable_close(ClientConnection& client, ChannelSlot channel);

    /// The untouched actors that a client needs a channel for, since it was sent a reference to them without a path.
    std::vector<const ActorRecord*> take_wanted_actors() { return std::exchange(wanted_actors_, {}); }

private:
    /// The static exports that one packet, or one reliable bunch, has so far.
    struct WrittenExports {
        GuidSet& set;
        std::vector<NetGuid>& list;
    };

    static ContentKey key_for(const ClientConnection& client, ChannelSlot channel) {
        // A subobject that the client holds may have moved into a tied actor, and been destroyed before its open.
        const bool lists_removals =
            client.was_sent(channel) ||
            (!client.ties.empty() && client.ties.find(client.channels.actor(channel)) != nullptr);
        return {client.baseline_of(channel), client.channels.roles(channel), client.baselines[channel].audience_unacked,
                lists_removals};
    }

    bool write_general(BitWriter& out, std::size_t room, ClientConnection& client, ChannelSlot channel,
                       const EncodedContent& content);
    void write_missing_body(BitWriter& out, const ClientConnection& client, ChannelSlot channel,
                            WrittenExports written);
    /// The header, which a sibling bunch lacks, and the exports.
    void write_head(BitWriter& out, ClientConnection& client, ChannelSlot channel, const EncodedContent& content,
                    WrittenExports written, bool is_sibling);
    void write_exports(BitWriter& out, const ClientConnection& client, ChannelSlot channel,
                       std::span<const NeededExport> needed, WrittenExports written);
    bool may_export(const ClientConnection& client, ChannelSlot channel, NetGuid target);
    /// Undoes the exports of a bunch that did not fit.
    void take_back_exports(std::vector<NetGuid>& exported, std::size_t kept);

    void clear_calls();
    enum class Fit : std::uint8_t { all, some };
    /// Adds as many as fit, the reliable ones first, and tells `added` of each with its sequence number if it has one.
    Fit add_unsent_calls(const ActorRecord& actor, const ChannelQueue& queue, std::size_t room,
                         FunctionRef<void(std::optional<std::uint64_t>)> added);
    /// Returns false if the call would take `calls_` past `room` bits.
    bool add_call(CallSequence& calls, const ActorRecord& actor, const SharedCall& shared,
                  std::optional<std::uint64_t> sequence, std::size_t room);

    const PackageMap& package_map_;
    ContentCache& contents_;
    Outbox& outbox_;
    std::vector<const ActorRecord*> wanted_actors_;

    // Of the packet that is being written.
    GuidSet packet_exports_;
    LastOpen last_open_;

    // Of the bunch that is being written.
    BitWriter calls_;
    std::vector<NeededExport> call_exports_;
    std::vector<const Export*> chain_;
    /// Only for a reliable bunch: its retained objects, and the large arguments that `calls_` leaves out.
    std::vector<const RetainedObject*> retained_;
    std::optional<std::vector<Splice>> call_splices_;
};

}  // namespace sheaf::detail
