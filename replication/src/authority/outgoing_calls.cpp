#include "authority/outgoing_calls.hpp"

#include <sheaf/core/world/engine.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

bool may_receive(const ObjectRecord& record, const Link& link) {
    const AudienceSet audiences = record.audiences();
    return audiences == all_audiences || includes(audiences, audience_of(*record.actor, link.connection));
}

bool has_room(Link& link, Slot slot, const Call& call, bool reliable) {
    if (reliable) return link.channels.queued_calls.has_room(call.arguments.bytes());
    const ChannelExtras* extras = link.channels.find_extras(slot);
    return extras == nullptr || extras->unreliable.size() < limits::waiting_unreliable_calls;
}

std::optional<Slot> open_slot(const ActorRecord& actor, const Link& link) {
    return link.channels.find_open(actor) != nullptr ? actor.observers.slot_on(link.index) : std::nullopt;
}

}  // namespace

CallResult OutgoingCalls::send(Object& object, const Rpc& rpc, const void* arguments, Connection* target,
                               const char*& refusal) {
    now_ = object.engine().time();
    const ObjectRecord* record = record_of(object);
    Link* link = links_.find(target);
    const Blob& encoded = encoder_.encode(*rpc.type, arguments,
                                          [&](const AnchorPtr& each) { return package_map_.guid_for_reference(each); });
    if (record == nullptr)
        refusal = "the object no longer replicates";
    else if (target != nullptr && link == nullptr)
        refusal = "that player has left";
    else if (encoded.bytes() > limits::server_to_client_call_bytes)
        refusal = "it is larger than limits::server_to_client_call_bytes";
    if (refusal != nullptr) return CallResult::refused;

    const auto index = static_cast<std::size_t>(&rpc - object.type().info().rpcs.data());
    auto call = std::make_shared<const Call>(Call{record->guid, index, encoded});
    if (link != nullptr) return send_to_one(*record, *link, std::move(call), rpc.reliable, refusal);
    return send_to_all(*record, std::move(call), rpc.reliable);
}

CallResult OutgoingCalls::send_to_one(const ObjectRecord& record, Link& link, SharedCall call, bool reliable,
                                      const char*& refusal) {
    const std::optional<Slot> slot = open_slot(*record.actor, link);
    if (!may_receive(record, link) || (!slot && !interest_.would_see(*record.actor, link))) {
        refusal = "that player does not see the object";
        return CallResult::refused;
    }
    if (!slot) return wait({record.actor, &link, std::move(call), reliable});
    if (!has_room(link, *slot, *call, reliable)) return CallResult::full;
    enqueue(link, *slot, call, reliable);
    return CallResult::queued;
}

CallResult OutgoingCalls::send_to_all(const ObjectRecord& record, SharedCall call, bool reliable) {
    ActorRecord& actor = *record.actor;
    // Nobody has a channel yet for an actor that is new, or that was untouched.
    if (!actor.was_given_interest)
        return links_.all().empty() ? CallResult::queued : wait({&actor, nullptr, std::move(call), reliable});

    const auto is_recipient = [&](const Observer& observer) {
        const Link& link = links_[observer.link];
        return !link.channels[observer.slot].is_closing() && !link.fault && may_receive(record, link);
    };
    recipients_.clear();
    std::size_t full = 0;
    for (const Observer& observer : actor.observers) {
        if (!is_recipient(observer)) continue;
        recipients_.push_back(&links_[observer.link]);
        if (!has_room(links_[observer.link], observer.slot, *call, reliable)) ++full;
    }
    returning_.clear();
    if (reliable) find_returning(record);
    if (!returning_.empty() && !waiting_load_.has_room(call->arguments.bytes())) return CallResult::full;
    for (Link* link : returning_) {
        recipients_.push_back(link);
        if (!link->channels.queued_calls.has_room(call->arguments.bytes())) ++full;
    }
    // A reliable call goes to all or to none. An unreliable one just misses whoever is behind.
    if (full > 0 && (reliable ? !make_room(call->arguments.bytes()) : full == recipients_.size()))
        return CallResult::full;
    for (const Observer& observer : actor.observers) {
        Link& link = links_[observer.link];
        if (is_recipient(observer) && has_room(link, observer.slot, *call, reliable))
            enqueue(link, observer.slot, call, reliable);
    }
    for (Link* link : returning_) add_waiting({&actor, link, call, reliable, true});
    return CallResult::queued;
}

void OutgoingCalls::find_returning(const ObjectRecord& record) {
    const ActorRecord& actor = *record.actor;
    const auto add_if_seeing = [&](Link& link) {
        if (!link.fault && may_receive(record, link)) returning_.push_back(&link);
    };
    for (const auto [index, slot] : actor.observers) {
        if (links_[index].channels[slot].will_reopen) add_if_seeing(links_[index]);
    }
    if (!actor.is_to_reopen) return;
    for (Link* link : links_.all()) {
        if (std::ranges::count(link->channels.to_reopen, &actor) > 0) add_if_seeing(*link);
    }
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

CallResult OutgoingCalls::wait(Waiting waiting) {
    const std::size_t bytes = waiting.call->arguments.bytes();
    recipients_.clear();
    for (Link* link : links_.all()) {
        if ((waiting.link == nullptr || waiting.link == link) && !link->fault) recipients_.push_back(link);
    }
    if (!waiting_load_.has_room(bytes) || (waiting.reliable && !make_room(bytes))) return CallResult::full;
    add_waiting(std::move(waiting));
    return CallResult::queued;
}

void OutgoingCalls::add_waiting(Waiting waiting) {
    waiting_load_ += {1, waiting.call->arguments.bytes()};
    waiting.actor->has_waiting_calls = true;
    records_.touch(*waiting.actor);
    waiting_.push_back(std::move(waiting));
}

void OutgoingCalls::enqueue(Link& link, Slot slot, const SharedCall& call, bool reliable) {
    if (!reliable && link.connection.is_away()) return;
    link.channels.add_call(slot, call, reliable);
    if (reliable) return backlog_of(link).add(link.channels.queued_calls.calls, now_);
    // An unreliable call keeps to the actor's update rate.
    ActorRecord& actor = *link.channels[slot].actor;
    if (actor.update_interval == NetTime(0) || !link.channels[slot].was_sent) return link.channels.mark_pending(slot);
    actor.due_for = all_audiences;
    pacer_.offer(actor);
}

bool OutgoingCalls::deliver(const Waiting& waiting, bool is_last_chance) {
    const ActorRecord& actor = *waiting.actor;
    const auto deliver_to = [&](Link& link) {
        const std::optional<Slot> slot = open_slot(actor, link);
        const ObjectRecord* record = actor.find(waiting.call->target);
        if (slot && record != nullptr && includes(record->audiences(), link.channels[*slot].audience) &&
            (waiting.reliable || has_room(link, *slot, *waiting.call, false))) {
            enqueue(link, *slot, waiting.call, waiting.reliable);
        }
        return slot.has_value();
    };
    if (waiting.link == nullptr) {
        for (const Observer& observer : actor.observers) deliver_to(links_[observer.link]);
        return true;
    }
    // An actor that came back into relevance gets its new channel only once the old one's close is acked.
    if (deliver_to(*waiting.link) || is_last_chance) return true;
    if (!waiting.is_share_of_multicast) return !interest_.would_see(actor, *waiting.link);
    const std::optional<Slot> closing = actor.observers.slot_on(waiting.link->index);
    return !closing || !waiting.link->channels[*closing].will_reopen;
}

void OutgoingCalls::drop_if(FunctionRef<bool(const Waiting&)> is_done) {
    std::erase_if(waiting_, [&](const Waiting& waiting) {
        if (!is_done(waiting)) return false;
        waiting_load_ -= {1, waiting.call->arguments.bytes()};
        waiting.actor->has_waiting_calls = false;
        return true;
    });
    for (const Waiting& waiting : waiting_) waiting.actor->has_waiting_calls = true;
}

void OutgoingCalls::deliver_waiting() {
    drop_if([&](const Waiting& waiting) { return deliver(waiting, false); });
}

void OutgoingCalls::deliver_last(const ActorRecord& actor) {
    if (actor.has_waiting_calls)
        drop_if([&](const Waiting& waiting) { return waiting.actor == &actor && deliver(waiting, true); });
}

void OutgoingCalls::forget_link(const Link& link) {
    backlog_of(link) = {};
    drop_if([&](const Waiting& waiting) { return waiting.link == &link; });
}

}  // namespace sheaf::detail
