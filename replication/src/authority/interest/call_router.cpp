#include "authority/interest/call_router.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

namespace sheaf::detail {
namespace {

bool has_room_for_unreliable(const ActorRecord& actor, ClientConnection& client) {
    const std::optional<ChannelSlot> channel = client.channels.find_open(actor);
    const ChannelQueue* queue = channel ? client.queues.find(*channel) : nullptr;
    return queue == nullptr || queue->unreliable_calls.size() < limits::waiting_unreliable_calls;
}

bool is_static_target(NetGuid target) {
    return target != gone_guid && target.is_static();
}

bool has_long_queue(const ClientConnection* client) {
    const QueueLoad& load = client->queues.queued_calls();
    return load.calls > RecentMulticasts::max_reliable || load.bytes > limits::queued_call_bytes / 4;
}

/// Null unless the channel has calls that are unsent or not yet acked.
CallTargets* find_call_targets(ClientConnection& client, ChannelSlot channel) {
    ChannelQueue* queue = client.queues.find(channel);
    return queue != nullptr && (queue->has_calls() || queue->targets.is_reserved()) ? &queue->targets : nullptr;
}

void update_call_targets(ClientConnection& client, ChannelSlot channel, RetainedCopier& copier) {
    const ActorRecord& actor = client.channels.actor(channel);
    if (!actor.has_conditions || actor.is_destroyed()) return;
    if (CallTargets* targets = find_call_targets(client, channel))
        targets->update_all(actor, roles_of(actor, client.player), copier);
}

void update_inside(CallTargets& targets, const ObjectRecord& record, Roles roles, RetainedCopier& copier) {
    targets.update(record, roles, copier);
    if (record.object == nullptr) return;
    for_each_inner(*record.object, [&](const Object& inner) {
        if (const ObjectRecord* each = record_of(inner)) update_inside(targets, *each, roles, copier);
    });
}

}  // namespace

void CallRouter::add_connection(const ClientConnection& client) {
    if (client.index == backlogs_.size()) backlogs_.emplace_back();
    backlogs_[client.index] = {};
}

Result<CallResult> CallRouter::send(Object& object, const Rpc& rpc, const void* arguments, Connection* target,
                                    bool is_hint) {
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
    const auto index = static_cast<std::size_t>(&rpc - object.type().info().rpcs.data());
    if (connections_.all().empty()) return report(*record, index, nullptr, CallResult::queued);

    Outgoing outgoing{record, share({record->guid, index, encoded, is_hint}, object.type()), rpc.reliable};
    if (client == nullptr && record->actor->is_actor && NetView(*record->actor->object).is_spawning())
        return defer(std::move(outgoing));

    send_deferred(*record->actor);
    if (client == nullptr) return multicast(outgoing, true);
    recipients_.assign(1, client);
    if (!admit(outgoing)) return report(*record, index, client, CallResult::full);
    enqueue(*client, outgoing);
    check_queue_lengths();
    return report(*record, index, client, CallResult::queued);
}

bool CallRouter::send_hint(Object& actor, const Rpc& rpc, const void* arguments, ClientConnection& client) {
    const ObjectRecord* record = record_of(actor);
    if (record == nullptr || !client.channels.find_open(*record->actor)) return false;
    const Result<CallResult> result = send(actor, rpc, arguments, &client.player, true);
    return result && *result == CallResult::queued;
}

Result<CallRouter::AnswerPlace> CallRouter::reserve_answer(const ObjectRecord& target, ClientConnection& client) {
    const Roles roles = roles_of(*target.actor, client.player);
    if (!target.condition().admits(roles)) return Error{"the caller does not see the object"};
    if (!client.queues.queued_calls().has_room(0)) return Error{"the caller's queue of reliable calls is full"};
    const std::optional<ChannelSlot> channel = interest_.channel_for_call(*target.actor, client);
    if (!channel) return Error{"the caller sees too many actors"};
    client.activate_queue(*channel).targets.reserve(target, roles);
    return AnswerPlace{*channel, target.guid};
}

void CallRouter::send_answer(const AnswerPlace& place, ClientConnection& client, const Object& target,
                             const Rpc& request, void* answer) {
    const auto guid_of_target = [&](const AnchorPtr& each) { return package_map_.guid_for_reference(each); };
    const Rpc& carrier = request.answer();
    Call call{place.target, static_cast<std::size_t>(&carrier - target.type().info().rpcs.data())};
    const auto encode = [&] { call.arguments = encoder_.encode(*carrier.type, answer, guid_of_target); };
    const bool is_encoded = run_callback(target, carrier.name, encode);
    if (!is_encoded || call.arguments.bytes() > limits::server_to_client_call_bytes) {
        request.request->set_error(
            answer, is_encoded
                        ? "the request has run, but its result is larger than limits::server_to_client_call_bytes"
                        : "the request has run, but its result could not be serialised");
        encode();
    }
    client.queues.add_reserved_call(client.activate_queue(place.channel), share(std::move(call), target.type()));
    client.mark_pending(place.channel);
    recipients_.assign(1, &client);
    check_queue_lengths();
}

SharedCall CallRouter::share(Call call, const Class& type) const {
    SharedCall shared = std::make_shared<const Call>(std::move(call));
    for (AuthorityObserver* observer : observers_) observer->on_call_encoded(shared, type);
    return shared;
}

void CallRouter::for_each_call(FunctionRef<void(const SharedCall&)> visit) const {
    multicasts_.for_each_call(visit);
    for (const auto& [actor, calls] : deferred_) {
        for (const Outgoing& each : calls) visit(each.call);
    }
    for (const ClientConnection* client : connections_.all()) {
        for (const ChannelSlot channel : client->queues.channels()) {
            const ChannelQueue& queue = *client->queues.find(channel);
            const ReliableQueue<SharedCall>& reliable = queue.reliable_calls;
            for (std::uint64_t at = reliable.begin_sequence(); at < reliable.end_sequence(); ++at) visit(reliable[at]);
            for (const SharedCall& each : queue.unreliable_calls) visit(each);
        }
    }
}

CallResult CallRouter::multicast(const Outgoing& outgoing, bool may_refuse) {
    const ActorRecord& actor = *outgoing.target->actor;
    std::uint32_t& next_sequence = connections_.by_actor()[actor.id].next_multicast;
    const bool is_for_all =
        outgoing.target->condition().is_public() && next_sequence < std::numeric_limits<std::uint32_t>::max();
    RecentMulticasts::Entry entry{outgoing.target, outgoing.call, records_.newest_version() + 1};
    if (outgoing.reliable) entry.sequence = next_sequence;
    // A reference to a static object may need an export, which differs between connections.
    const bool may_share = is_for_all && !has_long_queue_ && !actor.has_update_rate &&
                           std::ranges::none_of(outgoing.call->arguments.references, is_static_target) &&
                           !outgoing.target->is_inside_ended() && multicasts_.has_room(entry);
    if (is_for_all && !may_share) unshare_multicasts(actor);

    const bool is_shared = find_recipients(outgoing, may_share);
    if (may_refuse && !recipients_.empty() && !admit(outgoing) && (outgoing.reliable || !is_shared))
        return report(*outgoing.target, outgoing.call->rpc, nullptr, CallResult::full);
    for (ClientConnection* client : recipients_) enqueue(*client, outgoing);
    if (is_for_all && outgoing.reliable && !connections_.channels_of(actor).empty()) ++next_sequence;
    if (is_shared) {
        multicasts_.add(std::move(entry));
        records_.note_multicast(actor);
    }
    check_queue_lengths();
    return report(*outgoing.target, outgoing.call->rpc, nullptr, CallResult::queued, is_shared);
}

bool CallRouter::find_recipients(const Outgoing& outgoing, bool may_share) {
    const ActorRecord& actor = *outgoing.target->actor;
    const ActorChannels& channels = connections_.channels_of(actor);
    recipients_.clear();
    const auto takers =
        std::ranges::count_if(channels.states(), [](ChannelState each) { return each.takes_multicasts != 0; });
    if (may_share && std::cmp_equal(takers, connections_.all().size()) && interest_.all_would_see(actor)) return true;

    bool is_shared = false;
    for (ClientConnection* client : connections_.all()) {
        const bool is_recipient = client->takes_calls() && receives(*outgoing.target, *client);
        const ChannelState* state = may_share ? channels.find_state(client->index) : nullptr;
        if (is_recipient && state != nullptr && state->takes_multicasts != 0) {
            is_shared = true;
            note_recipient(*client);
            continue;
        }
        // Every channel that stays on its shared baseline gets the call with the update.
        if (state != nullptr)
            client->unshare(channels.slot(static_cast<std::size_t>(state - channels.states().data())));
        if (is_recipient) recipients_.push_back(client);
    }
    return is_shared;
}

void CallRouter::unshare_multicasts(const ActorRecord& actor, Version version) const {
    for (const auto [index, channel] : connections_.channels_of(actor)) {
        if (connections_[index].baselines.shared() < version) connections_[index].unshare(channel);
    }
}

void CallRouter::check_queue_lengths() {
    if (has_long_queue_ || std::ranges::none_of(recipients_, has_long_queue)) return;
    has_long_queue_ = true;
    for (ClientConnection* client : connections_.all()) queue_unacked_multicasts(*client);
}

void CallRouter::forget_acked_multicasts() {
    if (multicasts_.empty() && !has_long_queue_) return;
    has_long_queue_ = false;
    recipients_ = connections_.all();
    check_queue_lengths();

    // A client that is far behind, or away, must not keep the others' multicasts here.
    constexpr Version longest_wait = 64;
    const Version sent = multicasts_.sent_through();
    Version acked = sent;
    for (const ClientConnection* client : connections_.all()) acked = std::min(acked, client->baselines.shared());
    const Version expired = std::max(acked, sent - std::min(sent, longest_wait));
    multicasts_.forget_through(expired, acked, [&](ActorId actor) { unshare_multicasts(records_[actor], expired); });
}

QueueLoad CallRouter::unacked_multicasts(const ClientConnection& client) const {
    QueueLoad load;
    multicasts_.for_each_reliable_since(client.baselines.shared(), [&](ActorId actor, const Call& call) {
        const ChannelState* state = connections_.by_actor()[actor].find_state(client.index);
        if (state != nullptr && state->takes_multicasts != 0) load += {1, call.arguments.bytes()};
    });
    return load;
}

void CallRouter::queue_unacked_multicasts(ClientConnection& client) const {
    multicasts_.for_each_reliable_since(client.baselines.shared(), [&](ActorId actor, const Call& /*call*/) {
        if (const std::optional<ChannelSlot> channel = client.channels.find(actor)) client.unshare(*channel);
    });
}

bool CallRouter::receives(const ObjectRecord& record, const ClientConnection& client) const {
    const Condition condition = record.condition();
    return (condition.is_public() || condition.admits(roles_of(*record.actor, client.player))) &&
           interest_.would_see(*record.actor, client);
}

CallResult CallRouter::defer(Outgoing outgoing) {
    const std::size_t bytes = outgoing.call->arguments.bytes();
    recipients_.clear();
    std::ranges::copy_if(connections_.all(), std::back_inserter(recipients_), &ClientConnection::takes_calls);
    if (!deferred_load_.has_room(bytes) || (outgoing.reliable && !make_room(bytes)))
        return report(*outgoing.target, outgoing.call->rpc, nullptr, CallResult::full);
    deferred_load_ += {1, bytes};
    deferred_[outgoing.target->actor->guid].push_back(std::move(outgoing));
    return CallResult::queued;
}

void CallRouter::send_deferred(const ActorRecord& actor) {
    const auto entry = deferred_.extract(actor.guid);
    if (!entry) return;
    for (const Outgoing& outgoing : entry.mapped()) {
        deferred_load_ -= {1, outgoing.call->arguments.bytes()};
        // The call has returned `queued` already.
        multicast(outgoing, false);
    }
}

void CallRouter::send_all_deferred() {
    while (!deferred_.empty()) send_deferred(*deferred_.begin()->second.front().target->actor);
}

bool CallRouter::admit(const Outgoing& outgoing) {
    // A reliable call goes to all or to none. An unreliable one skips whoever is behind.
    if (outgoing.reliable) return make_room(outgoing.call->arguments.bytes());
    std::erase_if(recipients_, [&](ClientConnection* each) {
        if (has_room_for_unreliable(*outgoing.target->actor, *each)) return false;
        note_recipient(*each, "queue_full");
        return true;
    });
    return !recipients_.empty();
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
        if (one_keeps_up && backlog.age(client->queues.calls_added(), load.calls, now_) > limits::call_backlog)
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
    const bool is_loading = (!interest_.viewer(client).is_in_world && actor.world != 0 && !interest_.is_world_new()) ||
                            !client.channels.homes().is_loaded(present_home(actor).level);
    if (client.fault()) return note_recipient(client, "disconnected");
    if (!outgoing.reliable && client.player.is_away()) return note_recipient(client, "away");
    if (!outgoing.reliable && is_loading) return note_recipient(client, "loading");

    const std::optional<ChannelSlot> channel = interest_.channel_for_call(actor, client);
    if (!channel) return note_recipient(client, "too_many_actors");
    note_recipient(client);
    client.queues.add_call(client.activate_queue(*channel), *outgoing.target, roles_of(actor, client.player),
                           outgoing.call, outgoing.reliable);
    if (outgoing.reliable)
        backlogs_[client.index].age(client.queues.calls_added(), client.queues.queued_calls().calls, now_);

    // An unreliable call keeps to the actor's update rate.
    if (outgoing.reliable || !client.was_sent(*channel))
        client.mark_pending(*channel);
    else if (!actor.has_update_rate)
        client.offer(*channel);
    else
        pacer_.offer(actor, all_audiences);
}

void CallRouter::note_recipient(const ClientConnection& client, std::string_view dropped) {
    if (!observers_.empty()) noted_.push_back({client.player.id(), dropped});
}

CallResult CallRouter::report(const ObjectRecord& target, std::size_t rpc, const ClientConnection* only,
                              CallResult result, bool is_shared) {
    if (observers_.empty()) return result;
    const auto takers = std::ranges::count(noted_, std::string_view(), &CallRecipient::dropped);
    // A shared multicast that goes to everybody notes nobody.
    const bool is_for_all = (is_shared && noted_.empty()) || std::cmp_equal(takers, connections_.all().size());
    const RoutedCall call{target.guid,
                          target.layout->type.info().rpcs[rpc],
                          only != nullptr ? only->player.id() : 0,
                          result == CallResult::full,
                          is_for_all,
                          noted_};
    for (AuthorityObserver* observer : observers_) observer->on_call_routed(call);
    noted_.clear();
    return result;
}

void CallRouter::on_audience_changed(const ActorRecord& actor) {
    RetainedCopier copier(package_map_, last_retained_serial_);
    for (const auto [index, channel] : connections_.channels_of(actor))
        update_call_targets(connections_[index], channel, copier);
}

void CallRouter::on_audience_changed(ClientConnection& client) {
    RetainedCopier copier(package_map_, last_retained_serial_);
    for (const ChannelSlot channel : client.queues.channels()) update_call_targets(client, channel, copier);
}

void CallRouter::on_subobject_changed(const ObjectRecord& record) {
    // Only a channel's own queue can retain the targets of its calls.
    if (multicasts_.has_any_since(*record.actor, 0)) unshare_multicasts(*record.actor);
    multicasts_.forget(*record.actor);
    RetainedCopier copier(package_map_, last_retained_serial_);
    for (const auto [index, channel] : connections_.channels_of(*record.actor)) {
        ClientConnection& client = connections_[index];
        if (CallTargets* targets = find_call_targets(client, channel))
            update_inside(*targets, record, roles_of(*record.actor, client.player), copier);
    }
}

}  // namespace sheaf::detail
