#include "authority/update_pacer.hpp"

namespace sheaf::detail {

void UpdatePacer::offer(ActorRecord& actor) {
    if (actor.update_interval == NetTime(0)) return mark_channels(actor);
    if (actor.is_throttled) return;
    actor.is_throttled = true;
    throttled_.push_back(&actor);
}

void UpdatePacer::release_due(NetTime now) {
    constexpr NetTime tolerance{1e-6};
    std::erase_if(throttled_, [&](ActorRecord* actor) {
        NetTime& next_update_at = actor->ensure_extras().next_update_at;
        const NetTime lateness = now - next_update_at;
        if (lateness < -tolerance && !actor->is_destroyed()) return false;
        // Being a little late does not put off the next one, or ticks that jitter would lower the rate.
        const bool keeps_beat = lateness < actor->update_interval / 2;
        next_update_at = (keeps_beat ? next_update_at : now) + actor->update_interval;
        actor->is_throttled = false;
        mark_channels(*actor);
        return true;
    });
}

void UpdatePacer::mark_channels(ActorRecord& actor) {
    const AudienceSet due = std::exchange(actor.due_for, 0);
    if (actor.is_alike_for_all() && !actor.observers.empty()) {
        const std::uint32_t change = changes_.add(actor);
        for (const auto [link, slot] : actor.observers) links_[link].channels.mark_changed(slot, change);
        return;
    }
    for (const auto [link, slot] : actor.observers) {
        ChannelTable& channels = links_[link].channels;
        if (due == all_audiences || includes(due, channels[slot].audience)) channels.mark_pending(slot);
    }
}

}  // namespace sheaf::detail
