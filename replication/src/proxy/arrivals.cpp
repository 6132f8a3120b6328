#include "proxy/arrivals.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>
#include <sheaf/core/detail/net_view.hpp>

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

/// The actor or the subsystem whose channel carries the object.
const Object& channel_head_of(const Object& object) {
    return object.outer()->is_replicated() ? channel_head_of(*object.outer()) : object;
}

}  // namespace

std::string Arrivals::run(std::uint64_t tick) {
    tick_ = tick;
    if (!closings_.empty() || std::ranges::any_of(steps_, [](const Step& step) { return step.end.has_value(); })) {
        find_owed();
        for (const Step& step : steps_) unlist(step);
        // What goes with its world, or with a placed actor's channel, is still part of the last state.
        for (const Step& step : closings_) {
            if (step.end != EndPlayReason::travel && !step.object.object()->outer()->is_replicated()) unlist(step);
        }
    }
    run_steps();

    follow_targets();
    drain(changed_hands_, [](const AnchorPtr& each) {
        if (Actor* actor = actor_of(each)) ActorAccess::tell_ownership_changed(*actor);
    });
    drain(calls_, [&](PendingCall& pending) { run_call(pending); });
    drain(late_ends_, [&](const Step& step) { end(step); });
    drain(hidden_, [&](const AnchorPtr& each) { writer_.reset_if_set_aside(*each.object()); });
    writer_.notify();
    drain(left_, [](const AnchorPtr& each) {
        if (Actor* actor = actor_of(each)) ActorAccess::tell_left_relevance(*actor);
    });

    for (const Step& step : closings_) {
        Object& object = *step.object.object();
        if (object.outer()->is_replicated()) NetView(object).unlist();
    }
    drain(closings_, [&](const Step& step) { end(step); });
    owed_.clear();
    Lifecycle::free_pending_destroy(engine_);
    follow_targets();
    return std::exchange(problem_, {});
}

void Arrivals::find_owed() {
    const auto note = [&](const Object* object, std::size_t Owed::* last, std::size_t position) {
        for (; object->is_replicated(); object = object->outer()) owed_[object].*last = position + 1;
    };
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        if (!steps_[index].end) note(steps_[index].object.object(), &Owed::last_begin, index);
    }
    for (std::size_t index = 0; index < calls_.size(); ++index) {
        const Object* target = calls_[index].target.object();
        if (!calls_[index].in_order) {
            for (; target->is_replicated(); target = target->outer()) owed_[target].unordered_calls.push_back(index);
            continue;
        }
        note(target, &Owed::last_call, index);
        owed_[&channel_head_of(*target)].calls.push_back(index);
    }
}

void Arrivals::unlist(const Step& step) {
    if (!step.end) return;
    Object& object = *step.object.object();
    // One that has yet to begin, or to run calls, must not be `is_destroying` until then.
    if (!owed_.contains(&object)) Lifecycle::mark_pending_destroy(object, *step.end);
    NetView(object).unlist();
}

void Arrivals::run_steps() {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        const Step& step = steps_[index];
        Object& object = *step.object.object();
        if (!step.end) {
            // A subsystem is initialised as it joins a running Manager, so what began before it must begin first.
            const Object& outer = *object.outer();
            if (object.is_a<Subsystem>() && outer.is_replicated() && NetView(outer).has_started()) start_all();
            starting_.push_back(&object);
            continue;
        }
        start_all();
        Owed& actor = owed_[&channel_head_of(object)];
        if (actor.last_begin > index)
            run_calls_of(object);
        else if (owed_[&object].has_calls())
            actor.has_late_end = true;

        if (actor.has_late_end)
            late_ends_.push_back(step);
        else
            end(step);
    }
    start_all();
    steps_.clear();
}

void Arrivals::run_calls_of(const Object& object) {
    const Owed& owed = owed_[&object];
    if (!owed.has_calls()) return;
    writer_.notify_inside(object);
    Owed& actor = owed_[&channel_head_of(object)];
    while (actor.calls_run < actor.calls.size() && actor.calls[actor.calls_run] < owed.last_call)
        run_call(calls_[actor.calls[actor.calls_run++]]);
    for (const std::size_t index : owed.unordered_calls) run_call(calls_[index]);
}

void Arrivals::end(const Step& step) {
    Object& object = *step.object.object();
    writer_.notify_inside(object);
    if (trace_ != nullptr) report_destroyed(object, true);
    Lifecycle::destroy_from_replication(object, step.end.value_or(EndPlayReason::destroyed));
}

void Arrivals::start_all() {
    // All join their collections before any begins play, so that a Manager starts with its subsystems at hand.
    for (Object* object : starting_) Lifecycle::announce(*object);
    drain(starting_, [&](Object* object) {
        report("created_from_replication", *object);
        Lifecycle::start(*object);
    });
}

void Arrivals::start_early(Object& object) {
    if (NetView(*object.outer()).is_unannounced()) start_early(*object.outer());
    // A subsystem ends its predecessor as it joins.
    for_each_inner(*object.outer(), [&](const Object& sibling) {
        if (!object.is_a<Subsystem>() || &sibling.type() != &object.type() || !NetView(sibling).has_started()) return;
        writer_.notify_inside(sibling);
        for (const std::size_t index : owed_[&sibling].unordered_calls) run_call(calls_[index]);
    });
    Lifecycle::announce(object);
    Lifecycle::start(object);
}

void Arrivals::run_call(PendingCall& pending) {
    Object* target = std::exchange(pending.target, {}).object();
    // The server may call a subobject even as that ends, after calls that need its successor.
    if (target == nullptr || (NetView(*target).has_begun_stopping() && !owed_.contains(target))) return;
    // The server may call an object from its initialiser, and so before a sibling's end that precedes its begin.
    if (NetView(*target).is_unannounced()) start_early(*target);
    const std::vector<Rpc>& rpcs = target->type().info().rpcs;
    if (pending.call.rpc >= rpcs.size() || rpcs[pending.call.rpc].kind == RpcKind::server) {
        problem_ = "it called an RPC that " + target->type().class_name() + " does not have for clients";
        return;
    }
    const Rpc& rpc = rpcs[pending.call.rpc];
    rpc.type->with_temporary([&](void* arguments) {
        const std::string problem = decode_blob(
            pending.call.arguments, [&](NetGuid guid) { return guids_.target(guid); }, *rpc.type, arguments);
        if (problem.empty())
            detail::run_call(*target, rpc, arguments);
        else
            problem_ = "it sent bad arguments to " + target->type().class_name() + "." + rpc.name + ": " + problem;
    });
}

void Arrivals::follow_targets() {
    writer_.follow_targets([&](const Replica& holder, const Property& property, NetGuid target) {
        if (trace_ == nullptr) return;
        trace_->event(tick_, "reference_resolved",
                      {{"guid", {holder.guid.value}}, {"property", {property.name}}, {"target", {target.value}}});
    });
    writer_.notify();
}

void Arrivals::report_destroyed(const Object& object, bool is_outermost) const {
    if (!object.is_replicated()) return;
    for_each_inner_reversed(object, [&](const Object& inner) { report_destroyed(inner, false); });
    if (is_outermost || !NetView(object).has_stable_name()) report("destroyed_from_replication", object);
}

void Arrivals::report(std::string_view event, const Object& object) const {
    if (trace_ == nullptr) return;
    const auto* subsystem = cast<Subsystem>(&object);
    const SubsystemCollection* holder = subsystem != nullptr ? subsystem->holder() : nullptr;
    trace_->event(tick_, event,
                  {{"guid", {object.net_guid().value}},
                   {"class", {object.type().class_name()}},
                   {"outer", {object.outer()->net_guid().value}},
                   {"collection", holder != nullptr ? Value{holder->owner().net_guid().value} : Value{}}});
}

}  // namespace sheaf::detail
