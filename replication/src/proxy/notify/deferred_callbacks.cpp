#include "proxy/notify/deferred_callbacks.hpp"

#include "proxy/notify/move_order.hpp"
#include "values/object_lookup.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_driver.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/requests.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>
#include <unordered_set>

namespace sheaf::detail {
namespace {

/// Empties the list into `action`.
template <class Item, class Action>
void drain(std::vector<Item>& items, const Action& action) {
    std::ranges::reverse(items);
    while (!items.empty()) {
        Item item = std::move(items.back());
        items.pop_back();
        action(item);
    }
}

Actor* actor_of(const AnchorPtr& anchor) {
    return cast<Actor>(anchor.object());
}

/// The subsystems that `object` replaces and that have yet to end, oldest first. One that the server made after
/// `object` is not among them, and the server gives out dynamic GUIDs in the order in which it creates objects.
std::vector<Object*> predecessors_of(const Object& object) {
    std::vector<Object*> predecessors;
    if (!object.is_a<Subsystem>()) return predecessors;
    bool is_earlier = true;
    for_each_inner(*object.outer(), [&](Object& sibling) {
        is_earlier = is_earlier && &sibling != &object;
        if (!is_earlier || &sibling.type() != &object.type() || NetView(sibling).has_begun_stopping()) return;
        if (sibling.net_guid().is_static() || sibling.net_guid() < object.net_guid()) predecessors.push_back(&sibling);
    });
    return predecessors;
}

}  // namespace

Result<> DeferredCallbacks::run() {
    if (!moves_.empty() || !copies_.empty()) resolve_moves();
    const std::vector<Step> lingering = take_lingering();
    if (!called_at_view_time_.empty()) called_at_view_time_.clear();
    if (has_ends()) {
        index_pending();
        for (const Step& step : steps_) unlist(step);
        // An object that ends with its world, or with a placed actor's channel, stays listed, as the server had it.
        for (const Step& step : closings_) {
            if (step.end != EndPlayReason::travel && !step.object.object()->outer()->is_replicated()) unlist(step);
        }
    }
    run_steps();
    moves_.finish();
    if (!moved_in_.empty()) moved_in_.clear();
    follow_targets();
    drain(ownership_changes_, [](const AnchorPtr& each) {
        if (Actor* actor = actor_of(each)) ActorAccess::tell_ownership_changed(*actor);
    });
    drain(calls_, [&](QueuedCall& pending) { run_call(pending); });
    drain(late_ends_, [&](const Step& step) { end(step); });
    drain(hidden_, [&](const AnchorPtr& each) {
        run_waiting_before_end(*each.object());
        writer_.reset_if_set_aside(*each.object());
    });
    notify();
    drain(left_relevance_, [&](const AnchorPtr& each) {
        Actor* actor = actor_of(each);
        if (actor == nullptr) return;
        run_waiting_before_end(*actor);
        ActorAccess::tell_left_relevance(*actor);
    });

    for (const Step& step : closings_) {
        Object& object = *step.object.object();
        if (object.outer()->is_replicated()) NetView(object).unlist();
    }
    drain(closings_, [&](const Step& step) { end(step); });
    for (const Step& step : lingering) {
        waiting_.add(*step.object.object(), *step.object.object(), received_tick(engine_), 0, [this, step] {
            if (step.object.object() == nullptr || NetView(*step.object.object()).has_begun_stopping()) return;
            end(step);
            has_ended_lingering_ = true;
        });
    }
    pending_.clear();
    copies_.clear();
    Lifecycle::free_pending_destroy(engine_);
    follow_targets();
    run_ready_callbacks(engine_);
    requests_of(engine_).deliver(engine_);
    return std::exchange(status_, {});
}

void DeferredCallbacks::call(Object& target, Call call, bool in_order, const Object* head) {
    const std::vector<Rpc>& rpcs = target.type().info().rpcs;
    if (call.rpc < rpcs.size() && rpcs[call.rpc].at_view_time)
        called_at_view_time_.insert(head != nullptr ? head : &channel_head_of(target));
    calls_.push_back({AnchorPtr::of(&target), std::move(call), in_order, head});
}

bool DeferredCallbacks::lingers(const Object& object) const {
    const bool has_reason =
        object.type().info().ends_at_view_time || called_at_view_time_.contains(&object) || waiting_.has_any(object);
    return has_reason && object.is_a<Actor>() && is_drawn_before(object, received_tick(engine_));
}

std::vector<Step> DeferredCallbacks::take_lingering() {
    if (closings_.empty()) return {};
    std::vector<Step> lingering;
    std::erase_if(closings_, [&](const Step& step) {
        const bool stays = step.end == EndPlayReason::destroyed && lingers(*step.object.object());
        if (stays) lingering.push_back(step);
        return stays;
    });
    return lingering;
}

Result<> DeferredCallbacks::run_waiting(bool only_due) {
    only_due ? waiting_.run_due() : waiting_.run_all();
    return std::exchange(status_, {});
}

void DeferredCallbacks::free_lingering() {
    if (!std::exchange(has_ended_lingering_, false)) return;
    Lifecycle::free_pending_destroy(engine_);
    follow_targets();
}

void DeferredCallbacks::run_waiting_before_end(const Object& object) {
    if (waiting_.empty()) return;
    std::exchange(has_moved_since_wait_, false) ? waiting_.run_all() : waiting_.run_all_of(channel_head_of(object));
}

void DeferredCallbacks::resolve_moves() {
    moves_.select(copies_, steps_, left_relevance_);
    const std::size_t first_stray = moves_.revise(steps_, closings_, guids_, writer_);
    if (!has_ends()) return;
    std::unordered_set<const Object*> senders;
    for (const QueuedCall& each : calls_) {
        if (each.head != nullptr && each.head != &channel_head_of(*each.target.object())) senders.insert(each.head);
    }
    MoveOrder(steps_).arrange(first_stray, moves_.guests(), moves_.claimed(), senders);
    for (std::size_t index = 0; !senders.empty() && index < steps_.size(); ++index) {
        const Object& head = channel_head_of(*steps_[index].object.object());
        if (senders.contains(&head)) steps_by_sender_[&head].push_back(index);
    }
}

bool DeferredCallbacks::has_ends() const {
    return !closings_.empty() || std::ranges::any_of(steps_, [](const Step& step) { return step.end.has_value(); });
}

void DeferredCallbacks::index_pending() {
    for_each_begin_inside(steps_,
                          [&](const Object& object, std::size_t index) { pending_[&object].last_begin = index + 1; });
    for (std::size_t index = 0; index < calls_.size(); ++index) {
        const Object* target = calls_[index].target.object();
        if (!calls_[index].in_order) {
            for (; target->is_replicated(); target = target->outer()) pending_[target].unordered_calls.push_back(index);
            continue;
        }
        const Object* head = calls_[index].head != nullptr ? calls_[index].head : &channel_head_of(*target);
        pending_[head].calls.push_back(index);
        for (; target->is_replicated(); target = target->outer()) {
            auto& last_calls = pending_[target].last_calls;
            if (!last_calls.empty() && last_calls.back().first == head) last_calls.pop_back();
            last_calls.emplace_back(head, index + 1);
        }
    }
}

void DeferredCallbacks::unlist(const Step& step) {
    if (!step.end) return;
    Object& object = *step.object.object();
    // One that has yet to begin, or to run calls, must not be `is_destroying` until then.
    const bool may_have_waiting =
        !waiting_.empty() && (has_moved_since_wait_ || waiting_.has_any(channel_head_of(object)));
    if (!pending_.contains(&object) && !may_have_waiting) Lifecycle::mark_pending_destroy(object, *step.end);
    NetView(object).unlist();
}

void DeferredCallbacks::run_steps() {
    for (std::size_t index = 0; index < steps_.size(); ++index) run_step(index);
    start_all();
    steps_.clear();
    if (!steps_by_sender_.empty()) steps_by_sender_.clear();
}

void DeferredCallbacks::run_step(std::size_t index) {
    const Step step = std::exchange(steps_[index], {});
    if (step.object.object() == nullptr) return;
    Object& object = *step.object.object();
    if (!step.end) {
        // A subsystem is initialised as it joins a running Manager, so what began before it must begin first.
        const Object& outer = *object.outer();
        if (object.is_a<Subsystem>() && outer.is_replicated() && NetView(outer).has_started()) start_all();
        starting_.push_back(&object);
        return;
    }
    start_all();
    Pending& actor = pending_[&channel_head_of(object)];
    if (actor.last_begin > index)
        run_calls_of(object);
    else if (pending_[&object].has_calls())
        actor.has_late_end = true;

    if (actor.has_late_end)
        late_ends_.push_back(step);
    else
        end(step);
}

void DeferredCallbacks::run_steps_of_sender(const Object& head) {
    // Two actors may each wait for the other, and a chain of senders must not grow the stack.
    if (is_running_sender_) return;
    const auto steps = steps_by_sender_.extract(&head);
    if (!steps) return;
    is_running_sender_ = true;
    for (const std::size_t index : steps.mapped()) run_step(index);
    start_all();
    is_running_sender_ = false;
}

bool DeferredCallbacks::waits_for_predecessor(const Object* object, const Object& head) const {
    if (object == nullptr || !object->is_replicated() || &channel_head_of(*object) != &head) return false;
    const auto is_ending = [](const Object* each) { return Lifecycle::is_unlisted(*each); };
    for (; object != &head; object = object->outer()) {
        if (!NetView(*object).is_unannounced() || moved_in_.contains(object)) continue;
        if (std::ranges::any_of(predecessors_of(*object), is_ending)) return true;
    }
    return false;
}

void DeferredCallbacks::run_calls_of(const Object& object) {
    const Pending& pending = pending_[&object];
    if (!pending.has_calls()) return;
    notify_inside(object);
    for (const auto& [head, last_call] : pending.last_calls) {
        if (head != &channel_head_of(object)) run_steps_of_sender(*head);
        Pending& actor = pending_[head];
        for (; actor.calls_run < actor.calls.size() && actor.calls[actor.calls_run] < last_call; ++actor.calls_run) {
            QueuedCall& next = calls_[actor.calls[actor.calls_run]];
            // The server made this call after an end that is still to come here, and so the rest after this end too.
            if (head == &channel_head_of(object) && waits_for_predecessor(next.target.object(), *head)) break;
            run_call(next);
        }
    }
    for (const std::size_t index : pending.unordered_calls) run_call(calls_[index]);
}

void DeferredCallbacks::end(const Step& step) {
    Object& object = *step.object.object();
    moves_.announce_inside(object);
    notify_inside(object);
    run_waiting_before_end(object);
    observer_.on_destroying(object);
    Lifecycle::destroy_from_replication(object, step.end.value_or(EndPlayReason::destroyed));
}

void DeferredCallbacks::end_predecessors(const Object& object) {
    if (!NetView(object).is_unannounced()) return;
    for (Object* each : predecessors_of(object)) {
        if (Lifecycle::is_unlisted(*each) && !NetView(*each).is_unannounced())
            end({.object = AnchorPtr::of(each), .end = EndPlayReason::destroyed});
    }
}

void DeferredCallbacks::start_all() {
    // All join their collections before any begins play, so that a Manager starts with its subsystems at hand.
    for (Object* object : starting_) {
        end_predecessors(*object);
        Lifecycle::announce(*object);
    }
    drain(starting_, [&](Object* object) {
        observer_.on_created(*object);
        Lifecycle::start(*object);
    });
}

void DeferredCallbacks::start_early(Object& object) {
    // A subsystem's predecessors end as it joins, so they must all have joined before it.
    const bool replaces = !moved_in_.contains(&object);
    for (Object* each : replaces ? predecessors_of(object) : std::vector<Object*>()) {
        if (NetView(*each).is_unannounced() && !each->is_destroying()) {
            end_predecessors(*each);
            Lifecycle::announce(*each);
            Lifecycle::start(*each);
        }
        if (!NetView(*each).has_started()) continue;
        notify_inside(*each);
        for (const std::size_t index : pending_[each].unordered_calls) run_call(calls_[index]);
    }
    if (replaces) end_predecessors(object);
    Lifecycle::announce(object);
    Lifecycle::start(object);
}

void DeferredCallbacks::start_outers_early(const Object& object) {
    Object& outer = *object.outer();
    if (!outer.is_replicated()) return;
    start_outers_early(outer);
    if (NetView(outer).is_unannounced()) start_early(outer);
}

void DeferredCallbacks::run_call(QueuedCall& pending) {
    Object* target = std::exchange(pending.target, {}).object();
    // The server may call a subobject even as that ends, after calls that need its successor.
    if (target == nullptr || (NetView(*target).has_begun_stopping() && !pending_.contains(target))) return;
    // The server may call an object from its initialiser, and so before a sibling's end that precedes its begin.
    // It may also have called one before moving it, or an outer of it, to a later place in the order.
    if (!NetView(*target).has_started()) start_outers_early(*target);
    if (NetView(*target).is_unannounced()) start_early(*target);
    const Result<bool> is_rewritten = copies_.prepare(*target, pending.head);
    if (!is_rewritten) status_ = Error{is_rewritten.error()};
    if (!is_rewritten || *is_rewritten) notify_inside(*target);
    const std::vector<Rpc>& rpcs = target->type().info().rpcs;
    if (pending.call.rpc >= rpcs.size() || rpcs[pending.call.rpc].kind == RpcKind::server) {
        status_ = Error{"it called an RPC that " + target->type().class_name() + " does not have for clients"};
        return;
    }
    // A call keeps its place among those of the channel that carried it, wherever its target is by now.
    const Object& head = pending.head != nullptr ? *pending.head : channel_head_of(*target);
    const bool is_early = rpcs[pending.call.rpc].at_view_time && is_drawn_before(*target, received_tick(engine_));
    if (!is_early && !(pending.in_order && waiting_.has_any(head))) return invoke(*target, pending.call);
    // One that has ended, or has another actor's values for the sake of this call, cannot wait.
    if (target->is_destroying() || !copies_.empty()) {
        waiting_.run_all_of(head);
        return invoke(*target, pending.call);
    }
    if (&head != &channel_head_of(*target)) has_moved_since_wait_ = true;
    observer_.on_call_delayed(*target, rpcs[pending.call.rpc], true);
    waiting_.add(head, *target, is_early ? received_tick(engine_) : 0, pending.call.arguments.bytes(),
                 [this, anchor = AnchorPtr::of(target), call = pending.call] {
                     Object* object = anchor.object();
                     if (object == nullptr) return;
                     observer_.on_call_delayed(*object, object->type().info().rpcs[call.rpc], false);
                     invoke(*object, call);
                 });
}

void DeferredCallbacks::invoke(Object& target, const Call& call) {
    const Rpc& rpc = target.type().info().rpcs[call.rpc];
    rpc.type->with_temporary([&](void* arguments) {
        const Result<> decoded = decode_blob(
            call.arguments, [&](NetGuid guid) { return guids_.target(guid); }, *rpc.type, arguments, {}, &engine_);
        if (decoded)
            detail::run_call(target, rpc, arguments);
        else
            status_ = Error{"it sent bad arguments to " + target.type().class_name() + "." + rpc.name + ": " +
                            decoded.error()};
    });
}

void DeferredCallbacks::follow_targets() {
    writer_.follow_targets([&](const Replica& holder, const Property& property, NetGuid target) {
        observer_.on_reference_resolved(holder.guid, property.name, target);
    });
    notify();
}

void DeferredCallbacks::notify() {
    notifications_.run([&](NetGuid guid) { return guids_.former_target(guid); });
}

void DeferredCallbacks::notify_inside(const Object& object) {
    if (!NetView(object).has_started()) start_outers_early(object);
    notifications_.run_inside(object, [&](NetGuid guid) { return guids_.former_target(guid); });
}

}  // namespace sheaf::detail
