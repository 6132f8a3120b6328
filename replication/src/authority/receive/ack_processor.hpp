#pragma once

#include "authority/client_connection.hpp"
#include "authority/interest/update_pacer.hpp"

#include <vector>

namespace sheaf::detail {

/// Applies each packet's delivery status. An ack advances baselines and frees closed channels. A loss marks channels as
/// pending, so that they send their newest state and not the lost bits.
class AckProcessor {
public:
    AckProcessor(const UpdatePacer& pacer, const AuthorityObservers& observers, NetTime timeout)
        : pacer_(pacer), observers_(observers), timeout_(timeout) {}

    void add_connection(const ClientConnection& client);
    /// Also fails the connections that have acked nothing for too long.
    void process(const ConnectionTable& connections, NetTime now);
    /// Treats every packet in flight as acked, or as lost, without waiting to hear.
    void assume_all(ClientConnection& client, bool acked) const;

private:
    void on_delivery(ClientConnection& client, const SentPacket& packet, bool acked) const;
    void on_bunch_lost(ClientConnection& client, const SentPacket::Bunch& bunch) const;

    const UpdatePacer& pacer_;
    const AuthorityObservers& observers_;
    NetTime timeout_;
    NetTime last_tick_{0};
    /// Neither a stall of the server's nor a player's absence counts towards the time-out. These say when each ended.
    NetTime last_stall_ = NetTime::min();
    std::vector<NetTime> last_away_;  ///< By connection index.
    std::vector<DeliveryStatus> statuses_;
};

/// The oldest version of the actor that any client may still need changes from.
Version oldest_baseline(const ConnectionTable& connections, const ActorRecord& actor);

}  // namespace sheaf::detail
