#include "authority/channel_table.hpp"

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

/// A player notices lag on their own actors first.
constexpr float owner_priority_boost = 4;

}  // namespace

ChannelTable::~ChannelTable() {
    for (const auto& [actor, slots] : replaced_) {
        for (const Slot slot : slots) --std::exchange(channels_[slot].actor, nullptr)->extras->replaced_channels;
    }
    for (const Channel& channel : channels_) {
        if (channel.actor != nullptr) channel.actor->observers.remove(link_);
    }
}

const Channel* ChannelTable::find_open(const ActorRecord& actor) const {
    const std::optional<Slot> slot = actor.observers.slot_on(link_);
    return slot && !channels_[*slot].is_closing() ? &channels_[*slot] : nullptr;
}

Channel* ChannelTable::find(Slot slot, std::uint8_t generation) {
    Channel& channel = channels_[slot];
    return channel.actor != nullptr && channel.generation == generation ? &channel : nullptr;
}

std::vector<Slot> ChannelTable::slots_with_extras() const {
    std::vector<Slot> slots;
    slots.reserve(extras_.size());
    for (const auto& [slot, more] : extras_) slots.push_back(slot);
    std::ranges::sort(slots);
    return slots;
}

ChannelExtras& ChannelTable::extras(Slot slot) {
    fall_out_of_step(slot);
    channels_[slot].has_extras = channels_[slot].has_extra_work = true;
    return extras_[slot];
}

Slot ChannelTable::open(ActorRecord& actor, Audience audience, bool is_in_first_view) {
    if (free_.empty()) {
        free_.push_back(static_cast<Slot>(channels_.size()));
        channels_.emplace_back();
        marked_.grow(channels_.size());
        in_step.grow(channels_.size());
    }
    const Slot slot = free_.back();
    free_.pop_back();
    Channel& channel = channels_[slot];
    channel.actor = &actor;
    channel.audience = audience % audience_count;
    channel.is_in_first_view = is_in_first_view;
    if (is_in_first_view) ++first_view_unacked_;
    if (actor.world != 0) ++channel_counts_[actor.world];
    if (const std::optional<Slot> closing = actor.observers.slot_on(link_)) {
        assert(channels_[*closing].is_closing());
        replaced_[&actor].push_back(*closing);
        ++actor.ensure_extras().replaced_channels;
        actor.observers.remove(link_);
    }
    actor.observers.add(link_, slot);
    update_hold(slot);
    return slot;
}

void ChannelTable::update_hold(Slot slot) {
    Channel& channel = channels_[slot];
    const auto replaced = replaced_.empty() ? replaced_.end() : replaced_.find(channel.actor);
    channel.is_held =
        channel.actor->world > loaded_world_ || (replaced != replaced_.end() && replaced->second.front() != slot);
    if (!channel.is_held) mark_pending(slot);
}

void ChannelTable::leave_observers(Slot slot) {
    ActorRecord& actor = *channels_[slot].actor;
    const std::optional<Slot> newest = actor.observers.slot_on(link_);
    if (newest == slot) return actor.observers.remove(link_);

    std::deque<Slot>& older = replaced_.at(&actor);
    older.erase(std::ranges::find(older, slot));
    --actor.extras->replaced_channels;
    const std::optional<Slot> next = older.empty() ? newest : older.front();
    if (older.empty()) replaced_.erase(&actor);
    if (next) update_hold(*next);
}

void ChannelTable::enter_world(WorldNumber world) {
    assert(oldest_world_with_channels().value_or(world) >= world);
    loaded_world_ = world;
    channel_counts_.erase(channel_counts_.begin(), channel_counts_.lower_bound(world));
    for (Slot slot = 0; slot < channels_.size(); ++slot) {
        Channel& channel = channels_[slot];
        if (channel.actor == nullptr || channel.actor->world != world) continue;
        channel.is_in_first_view = true;
        ++first_view_unacked_;
        update_hold(slot);
    }
}

std::optional<WorldNumber> ChannelTable::oldest_world_with_channels() const {
    for (const auto& [world, count] : channel_counts_) {
        if (count > 0) return world;
    }
    return std::nullopt;
}

void ChannelTable::change_audience(Slot slot, Audience audience) {
    Channel& channel = channels_[slot];
    if (channel.audience == audience) return;
    channel.audience = audience % audience_count;
    ++channel.audience_epoch;
    channel.audience_unacked = true;
    if (channel.has_extras) to_review.push_back(slot);
    mark_pending(slot);
}

void ChannelTable::close(Slot slot, CloseReason reason) {
    if (channels_[slot].is_closing()) return;
    channels_[slot].close = reason;
    if (!channels_[slot].actor->is_actor) closing_subsystems_.push_back(channels_[slot].actor);
    to_review.push_back(slot);
    mark_pending(slot);
}

void ChannelTable::free(Slot slot) {
    Channel& channel = channels_[slot];
    ActorRecord& actor = *channel.actor;
    leave_observers(slot);
    if (actor.world != 0) --channel_counts_[actor.world];
    if (!actor.is_actor) std::erase(closing_subsystems_, &actor);
    if (channel.has_extras) {
        assert(extras_.at(slot).reliable.empty() && !extras_.at(slot).pinned);
        extras_.erase(slot);
    }
    leave_first_view(channel);
    // The slot may still stand in a pending list, where its next user inherits the place.
    channel =
        Channel{.generation = static_cast<std::uint8_t>(channel.generation + 1), .is_waiting = channel.is_waiting};
    free_.push_back(slot);
}

void ChannelTable::add_call(Slot slot, const ObjectRecord& target, Audience audience, SharedCall call, bool reliable) {
    ChannelExtras& more = extras(slot);
    more.targets.add_call(target, reliable ? std::optional(more.reliable.end_sequence()) : std::nullopt, audience);
    if (!reliable) return more.unreliable.push_back(std::move(call));
    const std::size_t bytes = call->arguments.bytes();
    queued_calls += {1, bytes};
    more.reliable.push(std::move(call), bytes);
    mark_pending(slot);
}

void ChannelTable::unpin(Slot slot) {
    const std::unique_ptr<PinnedBunch> bunch = std::move(extras(slot).pinned);
    pinned_bytes -= bunch->bytes();
    if (bunch->has_started && bunch->fragments.count() > 1) partial_bytes -= bunch->bytes();
    mark_pending(slot);
}

bool ChannelTable::awaits_predecessor(const Channel& channel) const {
    return std::ranges::any_of(closing_subsystems_, [&](const ActorRecord* older) {
        return older->layout == channel.actor->layout && older->guid < channel.actor->guid;
    });
}

void ChannelTable::take_marked(std::vector<Slot>& slots) {
    for (const InStepChannels::Change& change : in_step.changes) marked_.insert(change.slot);
    marked_.take_all(slots);
}

void ChannelTable::add_waiting(Slot slot) {
    Channel& channel = channels_[slot];
    if (channel.was_sent) in_step.note_gap();
    if (channel.is_waiting || channel.actor == nullptr) return;
    fall_out_of_step(slot);
    channel.is_waiting = true;
    const float boost = (channel.audience & owner_audience) != 0 ? owner_priority_boost : 1;
    (is_bulk(slot) ? bulk : updates).add(slot, channel.actor->priority * boost, send_count);
}

void ChannelTable::try_to_fall_into_step(Slot slot) {
    const Channel& channel = channels_[slot];
    if (channel.acked == 0 || channel.is_closing() || channel.audience_unacked || channel.has_extra_work ||
        channel.is_waiting)
        return;
    const ActorRecord& actor = *channel.actor;
    if (!actor.is_alike_for_all() || actor.version <= in_step.last_sent || channel.acked > in_step.baseline) return;
    // The client must have all that the shared baseline says, now and as that advances. A pinned bunch makes later
    // changes wait with no gap noted.
    if (channel.acked >= actor.previous_version || (channel.acked > in_step.last_gap && !channel.has_extras))
        in_step.insert(slot);
}

void ChannelTable::put_off_changes() {
    for (const InStepChannels::Change& change : in_step.changes) mark_pending(change.slot);
    in_step.changes.clear();
    in_step.note_gap();
}

}  // namespace sheaf::detail
