#pragma once

#include "authority/client_connection.hpp"
#include "authority/interest/update_pacer.hpp"

#include <vector>

namespace sheaf::detail {

/// Applies each packet's delivery status. An ack advances baselines and frees closed channels. A loss marks channels as
/// pending, so that they send their newest state and not the lost bits.
class AckProcessor {
public:
    AckProcessor(const UpdatePacer& pacer, const RecentMulticasts& multicasts, const AuthorityObservers& observers,
                 NetTime timeout)
        : pacer_(pacer), multicasts_(multicasts), observers_(observers), timeout_(timeout) {}

    void add_actor(const ActorRecord& actor) {
        if (actor.id >= made_good_.capacity()) made_good_.grow(actor.id + 1);
    }
    void add_connection(const ClientConnection& client);
    void remove_connection(const ClientConnection& client);
    /// Also fails the connections that have acked nothing for too long.
    void process(const ConnectionTable& connections, NetTime now);
    /// Treats every packet in flight as acked, or as lost, without waiting to hear.
    void assume_all(ClientConnection& client, bool acked);

    /// Right after a send: lets the channels whose own bunches were acked join their shared baselines.
    void share_acked_channels(const ConnectionTable& connections);

private:
    struct AckedChannel {
        ConnectionIndex connection = 0;
        ChannelSlot channel = 0;
        std::uint8_t generation = 0;
    };

    struct LostUpdates {
        SentLog::ActorRange actors;
        Version sent_after = 0;
        std::uint64_t tick = 0;
    };

    /// Takes the channels in `lost_` off the shared baseline, unless an acked packet has made their loss good.
    void resend_lost_updates(ClientConnection& client);
    void on_state_acked(ClientConnection& client, ChannelSlot channel, Version version, std::uint16_t audience_epoch);
    void on_bunch_acked(ClientConnection& client, const SentPacket::Bunch& bunch);
    void on_fragment_delivery(ClientConnection& client, const SentPacket::Reliable& fragment, bool acked);
    /// The client has applied the channel's reliable bunch.
    void on_bunch_delivered(ClientConnection& client, ChannelSlot channel);
    void on_delivery(ClientConnection& client, const SentPacket& packet, bool acked);
    void on_bunch_lost(ClientConnection& client, const SentPacket::Bunch& bunch) const;

    const UpdatePacer& pacer_;
    const RecentMulticasts& multicasts_;
    const AuthorityObservers& observers_;
    NetTime timeout_;
    NetTime last_tick_{0};
    /// Neither a stall of the server's nor a player's absence counts towards the time-out. These say when each ended.
    NetTime last_stall_ = NetTime::min();
    std::vector<NetTime> last_away_;  ///< By connection index.
    std::vector<DeliveryStatus> statuses_;
    std::vector<LostUpdates> lost_;
    ChannelSet made_good_;             ///< By `ActorId`.
    std::vector<AckedChannel> acked_;  ///< Since the last send.
};

/// The oldest version of the actor that any client may still need changes from.
Version oldest_baseline(const ConnectionTable& connections, const ActorRecord& actor);

}  // namespace sheaf::detail
