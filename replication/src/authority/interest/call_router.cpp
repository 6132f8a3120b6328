#include "authority/interest/call_router.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <iterator>

namespace sheaf::detail {
namespace {

bool has_room_for_unreliable(const ActorRecord& actor, ClientConnection& client) {
    const std::optional<ChannelId> channel = client.channels.find_open(actor);
    const ChannelQueue* queue = channel ? client.queues.find(*channel) : nullptr;
    return queue == nullptr || queue->unreliable_calls.size() < limits::waiting_unreliable_calls;
}

/// Null unless the channel has calls that are unsent or not yet acked.
CallTargets* find_call_targets(ClientConnection& client, ChannelId channel) {
    ChannelQueue* queue = client.queues.find(channel);
    return queue != nullptr && queue->has_calls() ? &queue->targets : nullptr;
}

void update_call_targets(ClientConnection& client, ChannelId channel, RetainedCopier& copier) {
    const ActorRecord& actor = client.channels.actor(channel);
    if (!actor.has_conditions || actor.is_destroyed()) return;
    if (CallTargets* targets = find_call_targets(client, channel))
        targets->update_all(actor, audience_of(actor, client.player), copier);
}

void update_inside(CallTargets& targets, const ObjectRecord& record, Audience audience, RetainedCopier& copier) {
    targets.update(record, audience, copier);
    if (record.object == nullptr) return;
    for_each_inner(*record.object, [&](const Object& inner) {
        if (const ObjectRecord* each = record_of(inner)) update_inside(targets, *each, audience, copier);
    });
}

}  // namespace

void CallRouter::add_connection(const ClientConnection& client) {
    if (client.index == backlogs_.size()) backlogs_.emplace_back();
    backlogs_[client.index] = {};
}

Result<CallResult> CallRouter::send(Object& object, const Rpc& rpc, const void* arguments, Connection* target) {
    now_ = object.engine().time();
    const Blob& encoded = encoder_.encode(*rpc.type, arguments,
                                          [&](const AnchorPtr& each) { return package_map_.guid_for_reference(each); });
    const ObjectRecord* record = record_of(object);
    ClientConnection* client = connections_.find(target);
    if (record == nullptr) return Error{"the object no longer replicates"};
    if (target != nullptr && (client == nullptr || !client->takes_calls())) return Error{"that player has left"};
    if (encoded.bytes() > limits::server_to_client_call_bytes)
        return Error{"it is larger than limits::server_to_client_call_bytes"};
    if (client != nullptr && !receives(*record, *client)) return Error{"that player does not see the object"};
    if (connections_.all().empty()) return CallResult::queued;

    const auto index = static_cast<std::size_t>(&rpc - object.type().info().rpcs.data());
    Outgoing outgoing{record, std::make_shared<const Call>(Call{record->guid, index, encoded}), rpc.reliable};
    if (client == nullptr && record->actor->is_actor && NetView(*record->actor->object).is_spawning())
        return defer(std::move(outgoing));

    send_deferred(*record->actor);
    if (client != nullptr)
        recipients_.assign(1, client);
    else
        find_recipients(*record);
    return send_to_recipients(outgoing);
}

void CallRouter::find_recipients(const ObjectRecord& record) {
    recipients_.clear();
    std::ranges::copy_if(connections_.all(), std::back_inserter(recipients_),
                         [&](const ClientConnection* each) { return each->takes_calls() && receives(record, *each); });
}

bool CallRouter::receives(const ObjectRecord& record, const ClientConnection& client) const {
    const AudienceSet audiences = record.audiences();
    return (audiences == all_audiences || includes(audiences, audience_of(*record.actor, client.player))) &&
           interest_.would_see(*record.actor, client);
}

CallResult CallRouter::defer(Outgoing outgoing) {
    const std::size_t bytes = outgoing.call->arguments.bytes();
    recipients_.clear();
    std::ranges::copy_if(connections_.all(), std::back_inserter(recipients_), &ClientConnection::takes_calls);
    if (!deferred_load_.has_room(bytes) || (outgoing.reliable && !make_room(bytes))) return CallResult::full;
    deferred_load_ += {1, bytes};
    deferred_[outgoing.target->actor->guid].push_back(std::move(outgoing));
    return CallResult::queued;
}

void CallRouter::send_deferred(const ActorRecord& actor) {
    const auto entry = deferred_.extract(actor.guid);
    if (!entry) return;
    for (const Outgoing& outgoing : entry.mapped()) {
        deferred_load_ -= {1, outgoing.call->arguments.bytes()};
        find_recipients(*outgoing.target);
        // The call has returned `queued`, so even a full queue must take it.
        for (ClientConnection* client : recipients_) enqueue(*client, outgoing);
    }
}

void CallRouter::send_all_deferred() {
    while (!deferred_.empty()) send_deferred(*deferred_.begin()->second.front().target->actor);
}

CallResult CallRouter::send_to_recipients(const Outgoing& outgoing) {
    if (recipients_.empty()) return CallResult::queued;
    // A reliable call goes to all or to none. An unreliable one skips whoever is behind.
    if (outgoing.reliable) {
        if (!make_room(outgoing.call->arguments.bytes())) return CallResult::full;
    } else {
        std::erase_if(recipients_,
                      [&](ClientConnection* each) { return !has_room_for_unreliable(*outgoing.target->actor, *each); });
        if (recipients_.empty()) return CallResult::full;
    }
    for (ClientConnection* client : recipients_) enqueue(*client, outgoing);
    return CallResult::queued;
}

bool CallRouter::make_room(std::size_t bytes) {
    // If no client keeps up, the sender is too fast, and nobody is dropped.
    const bool one_keeps_up = std::ranges::any_of(recipients_, [&](const ClientConnection* client) {
        const QueueLoad& load = client->queues.queued_calls();
        return load.has_room(bytes) && load.calls < limits::queued_calls / 2 &&
               load.bytes < limits::queued_call_bytes / 2;
    });
    bool all_have_room = true;
    for (ClientConnection* client : recipients_) {
        const QueueLoad& load = client->queues.queued_calls();
        Backlog& backlog = backlogs_[client->index];
        // Loading a level has a time limit of its own.
        if (!interest_.viewer(*client).is_in_world) backlog.restart(now_);
        if (load.has_room(bytes)) continue;
        if (one_keeps_up && backlog.age(load.calls, now_) > limits::call_backlog)
            client->fail("its queue of reliable calls was full, and further behind than limits::call_backlog");
        else
            all_have_room = false;
    }
    return all_have_room;
}

void CallRouter::enqueue(ClientConnection& client, const Outgoing& outgoing) {
    const ActorRecord& actor = *outgoing.target->actor;
    // An unreliable call would be stale by the end of an absence or a load. Those of a world's first tick are kept,
    // since a player who joins in that tick gets them too.
    const bool is_loading = !interest_.viewer(client).is_in_world && actor.world != 0 && !interest_.is_world_new();
    if (client.fault() || (!outgoing.reliable && (client.player.is_away() || is_loading))) return;

    const std::optional<ChannelId> channel = interest_.channel_for_call(actor, client);
    if (!channel) return;
    client.queues.add_call(client.activate_queue(*channel), *outgoing.target, audience_of(actor, client.player),
                           outgoing.call, outgoing.reliable);
    if (outgoing.reliable) backlogs_[client.index].add(client.queues.queued_calls().calls, now_);

    // An unreliable call keeps to the actor's update rate.
    if (outgoing.reliable || actor.update_interval == NetTime(0) || !client.baselines[*channel].was_sent)
        client.mark_pending(*channel);
    else
        pacer_.offer(actor, all_audiences);
}

void CallRouter::on_audience_changed(const ActorRecord& actor) {
    RetainedCopier copier(package_map_, last_retained_serial_);
    for (const auto [index, channel] : connections_.channels_of(actor))
        update_call_targets(connections_[index], channel, copier);
}

void CallRouter::on_audience_changed(ClientConnection& client) {
    RetainedCopier copier(package_map_, last_retained_serial_);
    for (const ChannelId channel : client.queues.channels()) update_call_targets(client, channel, copier);
}

void CallRouter::on_subobject_changed(const ObjectRecord& record) {
    RetainedCopier copier(package_map_, last_retained_serial_);
    for (const auto [index, channel] : connections_.channels_of(*record.actor)) {
        ClientConnection& client = connections_[index];
        if (CallTargets* targets = find_call_targets(client, channel))
            update_inside(*targets, record, audience_of(*record.actor, client.player), copier);
    }
}

}  // namespace sheaf::detail
