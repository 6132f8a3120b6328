#include "authority/interest/channel_table.hpp"

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

std::optional<ChannelSlot> ChannelTable::find_oldest(ActorId actor) const {
    const auto replaced = replaced_.find(actor);
    return replaced != replaced_.end() ? replaced->second.front() : find(actor);
}

bool ChannelTable::awaits_predecessor(ChannelSlot slot) const {
    return std::ranges::any_of(closing_subsystems_, [&](const ActorRecord* older) {
        return older->layout == actor(slot).layout && older->guid < actor(slot).guid;
    });
}

std::vector<NetGuid> ChannelTable::visible_objects() const {
    std::vector<NetGuid> guids;
    for (ChannelSlot slot = 0; slot < size(); ++slot) {
        const Channel& channel = channels_[slot];
        if (channel.is_free() || channel.is_closing()) continue;
        guids.push_back(records_[channel.actor].guid);
        for (const auto& subobject : records_[channel.actor].subobjects()) {
            if (subobject->object != nullptr && subobject->condition().admits(roles(slot)))
                guids.push_back(subobject->guid);
        }
    }
    std::ranges::sort(guids);
    return guids;
}

ChannelSlot ChannelTable::open(const ActorRecord& actor, Roles roles, bool is_in_first_view) {
    assert(!is_full() && !find_open(actor));
    if (free_.empty()) {
        free_.push_back(size());
        channels_.emplace_back();
    }
    const ChannelSlot slot = free_.back();
    free_.pop_back();

    Channel& channel = channels_[slot];
    channel.actor = actor.id;
    store_roles(slot, roles);
    channel.is_in_first_view = is_in_first_view;
    if (is_in_first_view) ++first_view_unacked_;
    if (actor.world != 0) ++channel_counts_[actor.world];
    if (actor.is_in_added_level || actor.survives_travel) homes_.set(slot, present_home(actor));

    by_actor_.assign_id(actor.id);
    ActorChannels& listed = by_actor_[actor.id];
    if (const std::optional<ChannelSlot> closing = listed.on(connection_)) {
        replaced_[actor.id].push_back(*closing);
        ++listed.replaced;
        listed.remove(connection_);
    }
    listed.add(connection_, slot, channel.audience);
    update_hold(slot);
    return slot;
}

bool ChannelTable::update_hold(ChannelSlot slot) {
    const auto replaced = replaced_.empty() ? replaced_.end() : replaced_.find(channels_[slot].actor);
    channels_[slot].is_held =
        !has_loaded(home(slot)) || (replaced != replaced_.end() && replaced->second.front() != slot);
    return !channels_[slot].is_held;
}

void ChannelTable::set_roles(ChannelSlot slot, Roles roles) {
    store_roles(slot, roles);
    ++channels_[slot].audience_epoch;
    siblings(slot).state_on(connection_).audience = channels_[slot].audience;
}

void ChannelTable::store_roles(ChannelSlot slot, Roles roles) {
    channels_[slot].audience = audience_of(roles) % audience_count;
    if ((roles & named_group_roles) != 0) {
        named_roles_[slot] = roles;
        siblings(slot).has_named_groups = true;
    } else if (!named_roles_.empty()) {
        named_roles_.erase(slot);
    }
}

void ChannelTable::close(ChannelSlot slot, CloseReason reason) {
    assert(!channels_[slot].is_closing() && reason != CloseReason::none);
    channels_[slot].close = reason;
    if (!actor(slot).is_actor) closing_subsystems_.push_back(&actor(slot));
}

void ChannelTable::free(ChannelSlot slot, FunctionRef<void(ChannelSlot)> released) {
    assert(channels_[slot].is_closing());
    const ActorRecord& record = actor(slot);
    const bool has_more = leave_actor(slot);
    by_actor_.release_unused_id(record.id);
    if (record.world != 0) --channel_counts_[home(slot).world];
    homes_.erase(slot);
    if (!record.is_actor) std::erase(closing_subsystems_, &record);
    leave_first_view(slot);
    store_roles(slot, 0);
    channels_[slot] = Channel{.generation = static_cast<std::uint8_t>(channels_[slot].generation + 1)};
    free_.push_back(slot);
    if (!has_more) return;
    if (const ChannelSlot next = find_sending(by_actor_[record.id].id); update_hold(next)) released(next);
}

bool ChannelTable::leave_actor(ChannelSlot slot) {
    const ActorId actor = channels_[slot].actor;
    if (by_actor_[actor].replaced == 0 || by_actor_[actor].on(connection_) == slot) {
        by_actor_[actor].remove(connection_);
        return false;
    }
    std::deque<ChannelSlot>& older = replaced_.at(actor);
    older.erase(std::ranges::find(older, slot));
    --by_actor_[actor].replaced;
    if (!older.empty()) return true;
    replaced_.erase(actor);
    return find(actor).has_value();
}

void ChannelTable::leave_actors() {
    for (ChannelSlot slot = 0; slot < size(); ++slot) {
        if (channels_[slot].is_free()) continue;
        leave_actor(slot);
        by_actor_.release_unused_id(channels_[slot].actor);
    }
}

std::vector<ChannelSlot> ChannelTable::enter_world(WorldNumber world, FunctionRef<void(ChannelSlot)> released) {
    assert(oldest_world_with_channels().value_or(world) >= world);
    loaded_world_ = world;
    channel_counts_.erase(channel_counts_.begin(), channel_counts_.lower_bound(world));
    std::vector<ChannelSlot> early;
    for (ChannelSlot slot = 0; slot < size(); ++slot) {
        if (channels_[slot].is_free() || home(slot).world != world) continue;
        if (channels_[slot].sends_early()) early.push_back(slot);
        channels_[slot].is_travelling = false;
        if (!channels_[slot].is_in_first_view) ++first_view_unacked_;
        channels_[slot].is_in_first_view = true;
        if (update_hold(slot)) released(slot);
    }
    return early;
}

std::set<NetGuid> ChannelTable::enter_levels(FunctionRef<void(ChannelSlot)> released) {
    std::set<NetGuid> added = homes_.confirm();
    for (ChannelSlot slot = 0; !added.empty() && slot < size(); ++slot) {
        if (channels_[slot].is_held && added.contains(home(slot).level) && update_hold(slot)) released(slot);
    }
    return added;
}

void ChannelTable::follow_actor(ChannelSlot slot, bool was_sent) {
    const ActorRecord& record = actor(slot);
    if (home(slot).world != record.world && (was_sent || has_loaded(home(slot)))) channels_[slot].is_travelling = true;
    --channel_counts_[home(slot).world];
    ++channel_counts_[record.world];
    if (was_sent) homes_.keep_level_until(slot, record.needs_open_before);
    homes_.set(slot, present_home(record));
    update_hold(slot);
}

void ChannelTable::release_early(ChannelSlot slot) {
    assert(channels_[slot].is_travelling && find_oldest(channels_[slot].actor) == slot);
    channels_[slot].is_held = false;
}

std::optional<WorldNumber> ChannelTable::oldest_world_with_channels() const {
    for (const auto& [world, count] : channel_counts_) {
        if (count > 0) return world;
    }
    return std::nullopt;
}

}  // namespace sheaf::detail
