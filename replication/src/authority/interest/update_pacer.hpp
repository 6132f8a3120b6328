#pragma once

#include "authority/client_connection.hpp"
#include "authority/encode/shared_updates.hpp"

#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// Marks a changed actor's channels as pending, no more often than its class's update rate allows.
class UpdatePacer {
public:
    UpdatePacer(const ConnectionTable& connections, SharedUpdates& updates)
        : connections_(connections), updates_(updates) {}

    void add_actor(const ActorRecord& actor);
    void offer_changes(ChangeSet changes);
    /// The actor has something new for those audiences.
    void offer(const ActorRecord& actor, AudienceSet audiences);
    /// Marks the channels of the throttled actors whose interval has passed.
    void release_due(NetTime now);

    /// The audiences whose changes the rate holds back.
    AudienceSet held_for(const ActorRecord& actor) const {
        return actor.update_interval == NetTime(0) ? 0 : paces_.at(actor.id).held_for;
    }
    bool is_throttled(const ActorRecord& actor) const { return held_for(actor) != 0; }
    bool holds_any() const { return !throttled_.empty(); }

private:
    struct Pace {
        NetTime next_update_at{0};
        AudienceSet held_for = 0;
    };

    void mark_channels(const ActorRecord& actor, AudienceSet audiences);

    const ConnectionTable& connections_;
    SharedUpdates& updates_;
    std::unordered_map<ActorId, Pace> paces_;  ///< Only for actors with an update rate.
    std::vector<std::pair<const ActorRecord*, Pace*>> throttled_;
};

}  // namespace sheaf::detail
