#include "authority/interest/update_pacer.hpp"

#include <cassert>

namespace sheaf::detail {

void UpdatePacer::add_actor(const ActorRecord& actor) {
    if (actor.update_interval != NetTime(0)) paces_[actor.id] = {};
}

void UpdatePacer::offer_changes(ChangeSet changes) {
    for_each_in_steps(
        changes, [&](const ActorRecord* actor) { prefetch(connections_.channels_of(*actor)); },
        [&](const ActorRecord* actor) { prefetch_all(connections_.channels_of(*actor)); },
        [&](const ActorRecord* actor) {
            if (actor->committed_for != 0) offer(*actor, actor->committed_for);
        });
}

void UpdatePacer::offer(const ActorRecord& actor, AudienceSet audiences) {
    assert(audiences != 0);
    if (actor.update_interval == NetTime(0)) return mark_channels(actor, audiences);
    Pace& pace = paces_.at(actor.id);
    if (pace.held_for == 0) throttled_.emplace_back(&actor, &pace);
    pace.held_for |= audiences;
}

void UpdatePacer::release_due(NetTime now) {
    constexpr NetTime tolerance{1e-6};
    std::erase_if(throttled_, [&](const auto& entry) {
        const auto [actor, pace] = entry;
        const NetTime lateness = now - pace->next_update_at;
        if (lateness < -tolerance && !actor->is_destroyed()) return false;
        // A slightly late update does not delay the next one, or jitter in the ticks would lower the rate.
        const bool keeps_phase = lateness < actor->update_interval / 2;
        pace->next_update_at = (keeps_phase ? pace->next_update_at : now) + actor->update_interval;
        mark_channels(*actor, std::exchange(pace->held_for, 0));
        return true;
    });
}

void UpdatePacer::mark_channels(const ActorRecord& actor, AudienceSet audiences) {
    const ActorChannels& channels = connections_.channels_of(actor);
    if (channels.empty()) return;
    if (!actor.is_alike_for_all()) {
        for (const auto [index, channel] : channels) {
            ClientConnection& client = connections_[index];
            if (includes(audiences, client.channels[channel].audience)) client.mark_pending(channel);
        }
        return;
    }

    // This loop runs for each client of each change, so it reads one bit for each channel and not the channel itself.
    const std::uint32_t update = updates_.add(actor);
    for (const auto [index, channel] : channels) {
        ClientConnection& client = connections_[index];
        if (client.baselines.is_shared(channel))
            client.schedule.mark_shared(channel, update);
        else
            client.schedule.mark(channel);
    }
}

}  // namespace sheaf::detail
