#pragma once

#include "authority/capture/records.hpp"
#include "authority/interest/actor_channels.hpp"

#include <sheaf/net/detail/net_time.hpp>

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Collects the actors that have something new for their channels, no more often than each class's update rate allows.
class UpdatePacer {
public:
    explicit UpdatePacer(ChannelsByActor& channels) : channels_(channels) {}

    void add_actor(const ActorRecord& actor);
    void offer_changes(ChangeSet changes);
    /// The actor has something new for those audiences.
    void offer(const ActorRecord& actor, AudienceSet audiences);
    /// Once a send. Fills `due` by rising id, and leaves the audiences in each actor's `ActorChannels::offered`.
    void take_due(NetTime now, std::uint64_t tick, Version newest, std::vector<ChannelId>& due);

    /// Whether the actor's changes went out in that recent tick. It is known only if that `has_interpolated`.
    [[nodiscard]] bool was_due(const ActorRecord& actor, std::uint64_t tick) const {
        return !actor.has_update_rate || std::ranges::binary_search(paces_.at(actor.id).due_ticks, tick);
    }
    /// The audiences whose changes the rate holds back.
    AudienceSet held_for(const ActorRecord& actor) const {
        return !actor.has_update_rate ? 0 : paces_.at(actor.id).held_for;
    }
    bool is_throttled(const ActorRecord& actor) const { return held_for(actor) != 0; }
    void for_each_throttled(const auto& visit) const {
        for (const auto& [actor, pace] : throttled_) visit(*actor);
    }
    bool holds_any() const { return !throttled_.empty() || !due_.empty(); }

private:
    struct Pace {
        NetTime next_update_at{0};
        AudienceSet held_for = 0;
        Version oldest_held = unversioned;
        std::vector<std::uint64_t> due_ticks{};
    };

    void make_due(ActorId actor, AudienceSet audiences);

    ChannelsByActor& channels_;
    ChannelSet due_;                           ///< By id.
    std::unordered_map<ActorId, Pace> paces_;  ///< Only for actors with an update rate.
    std::vector<std::pair<const ActorRecord*, Pace*>> throttled_;
};

}  // namespace sheaf::detail
