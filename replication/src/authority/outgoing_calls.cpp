#include "authority/outgoing_calls.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <iterator>
#include <sheaf/core/detail/net_view.hpp>

namespace sheaf::detail {
namespace {

bool has_room_for_unreliable(const ActorRecord& actor, Link& link) {
    const std::optional<Slot> slot = actor.observers.slot_on(link.index);
    const ChannelExtras* extras =
        slot && !link.channels[*slot].is_closing() ? link.channels.find_extras(*slot) : nullptr;
    return extras == nullptr || extras->unreliable.size() < limits::waiting_unreliable_calls;
}

/// Null unless the channel has calls that are unsent or not yet acked.
CallTargets* find_call_targets(Link& link, Slot slot) {
    ChannelExtras* extras = link.channels.find_extras(slot);
    return extras != nullptr && extras->has_calls() ? &extras->targets : nullptr;
}

void update_call_targets(Link& link, Slot slot, PartingCopier& copier) {
    const ActorRecord& actor = *link.channels[slot].actor;
    if (CallTargets* targets = actor.has_conditions && !actor.is_destroyed() ? find_call_targets(link, slot) : nullptr)
        targets->update_all(actor, audience_of(actor, link.connection), copier);
}

void update_inside(CallTargets& targets, const ObjectRecord& record, Audience audience, PartingCopier& copier) {
    targets.update(record, audience, copier);
    if (record.object == nullptr) return;
    for_each_inner(*record.object, [&](const Object& inner) {
        if (const ObjectRecord* each = record_of(inner)) update_inside(targets, *each, audience, copier);
    });
}

}  // namespace

CallResult OutgoingCalls::send(Object& object, const Rpc& rpc, const void* arguments, Connection* target,
                               const char*& refusal) {
    now_ = object.engine().time();

    const Blob& encoded = encoder_.encode(*rpc.type, arguments,
                                          [&](const AnchorPtr& each) { return package_map_.guid_for_reference(each); });
    const ObjectRecord* record = record_of(object);
    Link* link = links_.find(target);
    if (record == nullptr)
        refusal = "the object no longer replicates";
    else if (target != nullptr && (link == nullptr || !link->takes_calls()))
        refusal = "that player has left";
    else if (encoded.bytes() > limits::server_to_client_call_bytes)
        refusal = "it is larger than limits::server_to_client_call_bytes";
    else if (link != nullptr && !receives(*record, *link))
        refusal = "that player does not see the object";
    if (refusal != nullptr) return CallResult::refused;

    const auto index = static_cast<std::size_t>(&rpc - object.type().info().rpcs.data());
    if (links_.all().empty()) return CallResult::queued;
    const SharedCall call = std::make_shared<const Call>(Call{record->guid, index, encoded});
    if (link == nullptr && record->actor->is_actor && NetView(*record->actor->object).is_spawning())
        return defer({record, call, rpc.reliable});

    send_deferred(*record->actor);
    if (link != nullptr)
        recipients_.assign(1, link);
    else
        find_recipients(*record);
    return send_to_recipients(*record, call, rpc.reliable);
}

void OutgoingCalls::find_recipients(const ObjectRecord& record) {
    recipients_.clear();
    std::ranges::copy_if(links_.all(), std::back_inserter(recipients_),
                         [&](const Link* each) { return each->takes_calls() && receives(record, *each); });
}

CallResult OutgoingCalls::defer(Deferred deferred) {
    const std::size_t bytes = deferred.call->arguments.bytes();
    recipients_.clear();
    std::ranges::copy_if(links_.all(), std::back_inserter(recipients_), &Link::takes_calls);
    if (!deferred_load_.has_room(bytes) || (deferred.reliable && !make_room(bytes))) return CallResult::full;
    deferred_load_ += {1, bytes};
    deferred_[deferred.target->actor->guid].push_back(std::move(deferred));
    return CallResult::queued;
}

void OutgoingCalls::send_deferred(const ActorRecord& actor) {
    const auto entry = deferred_.extract(actor.guid);
    if (!entry) return;
    for (const auto& [target, call, reliable] : entry.mapped()) {
        deferred_load_ -= {1, call->arguments.bytes()};
        find_recipients(*target);
        // It has returned `queued`, so a full queue must take it too.
        for (Link* link : recipients_) enqueue(*link, *target, call, reliable);
    }
}

void OutgoingCalls::send_all_deferred() {
    while (!deferred_.empty()) send_deferred(*deferred_.begin()->second.front().target->actor);
}

bool OutgoingCalls::receives(const ObjectRecord& record, const Link& link) const {
    const AudienceSet audiences = record.audiences();
    return (audiences == all_audiences || includes(audiences, audience_of(*record.actor, link.connection))) &&
           interest_.would_see(*record.actor, link);
}

CallResult OutgoingCalls::send_to_recipients(const ObjectRecord& record, const SharedCall& call, bool reliable) {
    // A reliable call goes to all or to none. An unreliable one just misses whoever is behind.
    if (recipients_.empty()) return CallResult::queued;
    if (reliable) {
        if (!make_room(call->arguments.bytes())) return CallResult::full;
    } else {
        std::erase_if(recipients_, [&](Link* link) { return !has_room_for_unreliable(*record.actor, *link); });
        if (recipients_.empty()) return CallResult::full;
    }
    for (Link* link : recipients_) enqueue(*link, record, call, reliable);
    return CallResult::queued;
}

bool OutgoingCalls::can_take_unreliable(const ActorRecord& actor, const Link& link) const {
    // It would be stale by the end of a load. Those of a world's first tick are kept, as a player who joins gets them.
    return !link.connection.is_away() && (link.is_in_world || actor.world == 0 || interest_.is_world_new());
}

bool OutgoingCalls::make_room(std::size_t bytes) {
    // If nobody keeps up, it is the sender that is too fast.
    const bool one_keeps_up = std::ranges::any_of(recipients_, [&](const Link* link) {
        const QueueLoad& load = link->channels.queued_calls;
        return load.has_room(bytes) && load.calls < limits::queued_calls / 2 &&
               load.bytes < limits::queued_call_bytes / 2;
    });
    bool all_have_room = true;
    for (Link* link : recipients_) {
        const QueueLoad& load = link->channels.queued_calls;
        // A load has a time limit of its own.
        if (!link->is_in_world) backlog_of(*link).excuse(now_);
        if (load.has_room(bytes)) continue;
        if (one_keeps_up && backlog_of(*link).age(load.calls, now_) > limits::call_backlog)
            link->fail("its queue of reliable calls was full, and further behind than limits::call_backlog");
        else
            all_have_room = false;
    }
    return all_have_room;
}

Backlog& OutgoingCalls::backlog_of(const Link& link) {
    if (link.index >= backlogs_.size()) backlogs_.resize(std::size_t{link.index} + 1);
    return backlogs_[link.index];
}

void OutgoingCalls::enqueue(Link& link, const ObjectRecord& record, const SharedCall& call, bool reliable) {
    ActorRecord& actor = *record.actor;
    if (link.fault || (!reliable && !can_take_unreliable(actor, link))) return;
    const std::optional<Slot> slot = interest_.channel_for_call(actor, link);
    if (!slot) return;
    link.channels.add_call(*slot, record, audience_of(actor, link.connection), call, reliable);
    if (reliable) return backlog_of(link).add(link.channels.queued_calls.calls, now_);

    // An unreliable call keeps to the actor's update rate.
    if (actor.update_interval == NetTime(0) || !link.channels[*slot].was_sent) return link.channels.mark_pending(*slot);
    actor.due_for = all_audiences;
    pacer_.offer(actor);
}

void OutgoingCalls::note_audience_change(const ActorRecord& actor) {
    PartingCopier copier(package_map_, last_parting_serial_);
    for (const auto [link, slot] : actor.observers) update_call_targets(links_[link], slot, copier);
}

void OutgoingCalls::note_audience_change(Link& link) {
    PartingCopier copier(package_map_, last_parting_serial_);
    for (const Slot slot : link.channels.slots_with_extras()) update_call_targets(link, slot, copier);
}

void OutgoingCalls::note_subobject_change(const ObjectRecord& record) {
    PartingCopier copier(package_map_, last_parting_serial_);
    for (const auto [index, slot] : record.actor->observers) {
        Link& link = links_[index];
        if (CallTargets* targets = find_call_targets(link, slot))
            update_inside(*targets, record, audience_of(*record.actor, link.connection), copier);
    }
}

}  // namespace sheaf::detail
