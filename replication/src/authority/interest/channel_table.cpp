#include "authority/interest/channel_table.hpp"

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

std::optional<ChannelId> ChannelTable::find_open(const ActorRecord& actor) const {
    const std::optional<ChannelId> id = find(actor);
    return id && !channels_[*id].is_closing() ? id : std::nullopt;
}

bool ChannelTable::awaits_predecessor(ChannelId id) const {
    return std::ranges::any_of(closing_subsystems_, [&](const ActorRecord* older) {
        return older->layout == actor(id).layout && older->guid < actor(id).guid;
    });
}

std::vector<NetGuid> ChannelTable::visible_objects() const {
    std::vector<NetGuid> guids;
    for (const Channel& channel : channels_) {
        if (channel.is_free() || channel.is_closing()) continue;
        guids.push_back(records_[channel.actor].guid);
        for (const auto& subobject : records_[channel.actor].subobjects) {
            if (subobject->object != nullptr && includes(subobject->audiences(), channel.audience))
                guids.push_back(subobject->guid);
        }
    }
    std::ranges::sort(guids);
    return guids;
}

ChannelId ChannelTable::open(const ActorRecord& actor, Audience audience, bool is_in_first_view) {
    assert(!is_full() && !find_open(actor));
    if (free_.empty()) {
        free_.push_back(size());
        channels_.emplace_back();
    }
    const ChannelId id = free_.back();
    free_.pop_back();

    Channel& channel = channels_[id];
    channel.actor = actor.id;
    channel.audience = audience % audience_count;
    channel.is_in_first_view = is_in_first_view;
    if (is_in_first_view) ++first_view_unacked_;
    if (actor.world != 0) ++channel_counts_[actor.world];

    ActorChannels& listed = by_actor_[actor.id];
    if (const std::optional<ChannelId> closing = listed.on(connection_)) {
        replaced_[actor.id].push_back(*closing);
        ++listed.replaced;
        listed.remove(connection_);
    }
    listed.add(connection_, id);
    update_hold(id);
    return id;
}

bool ChannelTable::update_hold(ChannelId id) {
    const auto replaced = replaced_.empty() ? replaced_.end() : replaced_.find(channels_[id].actor);
    channels_[id].is_held =
        actor(id).world > loaded_world_ || (replaced != replaced_.end() && replaced->second.front() != id);
    return !channels_[id].is_held;
}

void ChannelTable::set_audience(ChannelId id, Audience audience) {
    channels_[id].audience = audience % audience_count;
    ++channels_[id].audience_epoch;
}

void ChannelTable::close(ChannelId id, CloseReason reason) {
    assert(!channels_[id].is_closing() && reason != CloseReason::none);
    channels_[id].close = reason;
    if (!actor(id).is_actor) closing_subsystems_.push_back(&actor(id));
}

std::optional<ChannelId> ChannelTable::free(ChannelId id) {
    assert(channels_[id].is_closing());
    const std::optional<ChannelId> next = leave_actor(id);
    if (actor(id).world != 0) --channel_counts_[actor(id).world];
    if (!actor(id).is_actor) std::erase(closing_subsystems_, &actor(id));
    leave_first_view(id);
    channels_[id] = Channel{.generation = static_cast<std::uint8_t>(channels_[id].generation + 1)};
    free_.push_back(id);
    return next && update_hold(*next) ? next : std::nullopt;
}

std::optional<ChannelId> ChannelTable::leave_actor(ChannelId id) {
    const ActorId actor = channels_[id].actor;
    const std::optional<ChannelId> newest = by_actor_[actor].on(connection_);
    if (newest == id) {
        by_actor_[actor].remove(connection_);
        return std::nullopt;
    }
    std::deque<ChannelId>& older = replaced_.at(actor);
    older.erase(std::ranges::find(older, id));
    --by_actor_[actor].replaced;
    if (!older.empty()) return older.front();
    replaced_.erase(actor);
    return newest;
}

void ChannelTable::leave_actors() {
    for (ChannelId id = 0; id < size(); ++id) {
        if (!channels_[id].is_free()) leave_actor(id);
    }
}

void ChannelTable::enter_world(WorldNumber world, FunctionRef<void(ChannelId)> released) {
    assert(oldest_world_with_channels().value_or(world) >= world);
    loaded_world_ = world;
    channel_counts_.erase(channel_counts_.begin(), channel_counts_.lower_bound(world));
    for (ChannelId id = 0; id < size(); ++id) {
        if (channels_[id].is_free() || actor(id).world != world) continue;
        channels_[id].is_in_first_view = true;
        ++first_view_unacked_;
        if (update_hold(id)) released(id);
    }
}

std::optional<WorldNumber> ChannelTable::oldest_world_with_channels() const {
    for (const auto& [world, count] : channel_counts_) {
        if (count > 0) return world;
    }
    return std::nullopt;
}

}  // namespace sheaf::detail
