#include "authority/interest/update_pacer.hpp"

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

void UpdatePacer::add_actor(const ActorRecord& actor) {
    if (actor.has_update_rate) paces_[actor.id] = {};
}

void UpdatePacer::offer_changes(ChangeSet changes) {
    for_each_in_steps(
        changes, [&](const Change& change) { prefetch_line(&channels_[change.id]); },
        [&](const Change& change) {
            if (change.is_routine) return make_due(change.id, change.audiences);
            const ActorRecord& actor = *change.actor;
            const AudienceSet audiences = actor.has_multicasts ? all_audiences : change.audiences;
            if (audiences == 0) return;
            offer(actor, audiences);
            if (actor.has_multicasts) channels_[actor.id].has_multicasts = true;
            if (!actor.has_update_rate) return;
            Version& oldest_held = paces_.at(actor.id).oldest_held;
            oldest_held = std::min(oldest_held, actor.version);
        });
}

void UpdatePacer::offer(const ActorRecord& actor, AudienceSet audiences) {
    assert(audiences != 0);
    if (!actor.has_update_rate) return make_due(actor.id, audiences);
    Pace& pace = paces_.at(actor.id);
    if (pace.held_for == 0) throttled_.emplace_back(&actor, &pace);
    pace.held_for |= audiences;
}

void UpdatePacer::take_due(NetTime now, std::uint64_t tick, Version newest, std::vector<ChannelId>& due) {
    constexpr NetTime tolerance{1e-6};
    std::erase_if(throttled_, [&](const auto& entry) {
        const auto [actor, pace] = entry;
        const NetTime lateness = now - pace->next_update_at;
        if (lateness < -tolerance && !actor->is_destroyed()) {
            // A shared baseline may now pass a change that has not gone out.
            Version& lag = channels_[actor->id].lag;
            if (pace->oldest_held <= newest) lag = std::max(lag, newest - pace->oldest_held + 1);
            return false;
        }
        // A slightly late update does not delay the next one, or jitter in the ticks would lower the rate.
        const bool keeps_phase = lateness < actor->layout->update_interval / 2;
        pace->next_update_at = (keeps_phase ? pace->next_update_at : now) + actor->layout->update_interval;
        pace->oldest_held = unversioned;
        constexpr std::size_t most_ticks = 128;
        if (pace->due_ticks.size() == most_ticks)
            pace->due_ticks.erase(pace->due_ticks.begin(), pace->due_ticks.begin() + most_ticks / 2);
        if (actor->has_interpolated) pace->due_ticks.push_back(tick);
        make_due(actor->id, std::exchange(pace->held_for, 0));
        return true;
    });
    due_.take_all(due);
}

void UpdatePacer::make_due(ActorId actor, AudienceSet audiences) {
    ActorChannels& channels = channels_[actor];
    if (channels.empty() || audiences == 0) return;
    channels.offered |= audiences;
    if (channels.id >= due_.capacity()) due_.grow(channels_.id_count());
    due_.insert(channels.id);
}

}  // namespace sheaf::detail
