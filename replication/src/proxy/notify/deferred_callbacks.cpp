#include "proxy/notify/deferred_callbacks.hpp"

#include "values/object_lookup.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_driver.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/requests.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>
#include <map>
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

}  // namespace

Result<> DeferredCallbacks::run() {
    if (!moves_.empty() || !passed_.empty()) revise_steps_for_moves();
    if (!closings_.empty() || std::ranges::any_of(steps_, [](const Step& step) { return step.end.has_value(); })) {
        end_after_inners_begin();
        put_senders_of_moved_calls_last();
        index_pending();
        for (const Step& step : steps_) unlist(step);
        // An object that ends with its world, or with a placed actor's channel, stays listed, as the server had it.
        for (const Step& step : closings_) {
            if (step.end != EndPlayReason::travel && !step.object.object()->outer()->is_replicated()) unlist(step);
        }
    }
    run_steps();
    moves_.finish();
    follow_targets();
    drain(ownership_changes_, [](const AnchorPtr& each) {
        if (Actor* actor = actor_of(each)) ActorAccess::tell_ownership_changed(*actor);
    });
    drain(calls_, [&](QueuedCall& pending) { run_call(pending); });
    drain(late_ends_, [&](const Step& step) { end(step); });
    drain(hidden_, [&](const AnchorPtr& each) { writer_.reset_if_set_aside(*each.object()); });
    notify();
    drain(left_relevance_, [](const AnchorPtr& each) {
        if (Actor* actor = actor_of(each)) ActorAccess::tell_left_relevance(*actor);
    });

    for (const Step& step : closings_) {
        Object& object = *step.object.object();
        if (object.outer()->is_replicated()) NetView(object).unlist();
    }
    drain(closings_, [&](const Step& step) { end(step); });
    pending_.clear();
    Lifecycle::free_pending_destroy(engine_);
    follow_targets();
    run_ready_callbacks(engine_);
    requests_of(engine_).deliver(engine_);
    return std::exchange(status_, {});
}

void DeferredCallbacks::revise_steps_for_moves() {
    for (std::vector<Step>* steps : {&steps_, &closings_})
        std::erase_if(*steps, [&](const Step& step) { return moves_.cancels(*step.object.object(), step.order); });
    std::unordered_set<const Object*> ending;
    for (const Step& step : steps_) {
        if (step.end) ending.insert(step.object.object());
    }
    for (const auto& [object, values] : std::exchange(passed_, {})) {
        if (replica_of(*object) != nullptr || moves_.cancels(*object, 0)) continue;
        // One that was made for the sake of other calls may be the newer. One that a close has brought is not.
        if (NetView(*object).is_unannounced() && ending.contains(object)) continue;
        moves_.note_left(*object);
        if (Result<> applied = writer_.apply_last_values(*object, values); !applied) status_ = std::move(applied);
    }
    const std::size_t first_stray = steps_.size();
    moves_.for_each_stray([&](Object& stray) {
        if (ending.contains(&stray)) return;
        if (NetView(stray).has_stable_name() && !moves_.is_destroyed(stray)) return writer_.reset(stray);
        guids_.expect_return_of_all(stray);
        removed(stray, EndPlayReason::irrelevant);
        ending.insert(&stray);
    });
    std::erase_if(closings_, [&](const Step& step) { return ending.contains(step.object.object()); });
    end_before_successors(first_stray);
    for (Step& step : steps_) {
        if (!step.end || !moves_.is_destroyed(*step.object.object())) continue;
        step.end = EndPlayReason::destroyed;
        guids_.expect_return(step.object.object()->net_guid(), false);
    }
}

void DeferredCallbacks::end_before_successors(std::size_t first_stray) {
    using Place = std::pair<const Object*, const Class*>;
    const auto place_of = [](const Object& object) { return Place(object.outer(), &object.type()); };
    // The end steps of the stray subsystems that have begun by now, and of those that have yet to.
    std::map<Place, std::vector<std::size_t>> begun;
    std::unordered_map<const Object*, std::size_t> waiting;
    for (std::size_t index = first_stray; index < steps_.size(); ++index) {
        const Object& stray = *steps_[index].object.object();
        if (!stray.is_a<Subsystem>()) continue;
        if (NetView(stray).is_unannounced())
            waiting[&stray] = index;
        else
            begun[place_of(stray)].push_back(index);
    }
    if (begun.empty() && waiting.empty()) return;

    std::vector<Step> ordered;
    for (const Step& step : steps_) {
        const Object* object = step.object.object();
        if (object == nullptr) continue;
        if (!step.end) {
            std::vector<std::size_t>& ends = begun[place_of(*object)];
            for (const std::size_t index : std::exchange(ends, {})) ordered.push_back(std::exchange(steps_[index], {}));
            if (const auto own = waiting.extract(object)) ends.push_back(own.mapped());
        }
        ordered.push_back(step);
    }
    steps_ = std::move(ordered);
}

void DeferredCallbacks::end_after_inners_begin() {
    std::unordered_map<const Object*, std::size_t> last_begins;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        if (steps_[index].end) continue;
        for (const Object* each = steps_[index].object.object(); each->is_replicated(); each = each->outer())
            last_begins[each] = index;
    }
    if (last_begins.empty()) return;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        Step& step = steps_[index];
        const auto last = step.end ? last_begins.find(step.object.object()) : last_begins.end();
        step.order = last != last_begins.end() && last->second > index ? 2 * last->second + 1 : 2 * index;
    }
    std::ranges::stable_sort(steps_, {}, &Step::order);
}

void DeferredCallbacks::put_senders_of_moved_calls_last() {
    std::unordered_set<const Object*> senders;
    for (const QueuedCall& each : calls_) {
        if (each.head != nullptr && each.head != &channel_head_of(*each.target.object())) senders.insert(each.head);
    }
    if (senders.empty()) return;
    std::ranges::stable_partition(
        steps_, [&](const Step& step) { return !senders.contains(&channel_head_of(*step.object.object())); });
}

void DeferredCallbacks::index_pending() {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        if (steps_[index].end) continue;
        for (const Object* each = steps_[index].object.object(); each->is_replicated(); each = each->outer())
            pending_[each].last_begin = index + 1;
    }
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
    if (!pending_.contains(&object)) Lifecycle::mark_pending_destroy(object, *step.end);
    NetView(object).unlist();
}

void DeferredCallbacks::run_steps() {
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
    start_all();
    steps_.clear();
}

void DeferredCallbacks::run_calls_of(const Object& object) {
    const Pending& pending = pending_[&object];
    if (!pending.has_calls()) return;
    notify_inside(object);
    for (const auto& [head, last_call] : pending.last_calls) {
        Pending& actor = pending_[head];
        while (actor.calls_run < actor.calls.size() && actor.calls[actor.calls_run] < last_call)
            run_call(calls_[actor.calls[actor.calls_run++]]);
    }
    for (const std::size_t index : pending.unordered_calls) run_call(calls_[index]);
}

void DeferredCallbacks::end(const Step& step) {
    Object& object = *step.object.object();
    moves_.announce_inside(object);
    notify_inside(object);
    observer_.on_destroying(object);
    Lifecycle::destroy_from_replication(object, step.end.value_or(EndPlayReason::destroyed));
}

void DeferredCallbacks::start_all() {
    // All join their collections before any begins play, so that a Manager starts with its subsystems at hand.
    for (Object* object : starting_) Lifecycle::announce(*object);
    drain(starting_, [&](Object* object) {
        observer_.on_created(*object);
        Lifecycle::start(*object);
    });
}

void DeferredCallbacks::start_early(Object& object) {
    // A subsystem ends its predecessor as it joins, so all its predecessors must have joined before it.
    std::vector<Object*> line;
    for_each_inner(*object.outer(), [&](Object& sibling) {
        const bool is_alike = &sibling == &object || (object.is_a<Subsystem>() && &sibling.type() == &object.type());
        if (is_alike && (line.empty() || line.back() != &object)) line.push_back(&sibling);
    });
    for (Object* each : line) {
        if (each == &object || (NetView(*each).is_unannounced() && !each->is_destroying())) {
            Lifecycle::announce(*each);
            Lifecycle::start(*each);
        }
        if (each == &object || !NetView(*each).has_started()) continue;
        notify_inside(*each);
        for (const std::size_t index : pending_[each].unordered_calls) run_call(calls_[index]);
    }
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
    // An outer that has moved on in this update begins at its new place in the order, later than what it left behind.
    if (!NetView(*target).has_started()) start_outers_early(*target);
    if (NetView(*target).is_unannounced()) start_early(*target);
    const std::vector<Rpc>& rpcs = target->type().info().rpcs;
    if (pending.call.rpc >= rpcs.size() || rpcs[pending.call.rpc].kind == RpcKind::server) {
        status_ = Error{"it called an RPC that " + target->type().class_name() + " does not have for clients"};
        return;
    }
    const Rpc& rpc = rpcs[pending.call.rpc];
    rpc.type->with_temporary([&](void* arguments) {
        const Result<> decoded = decode_blob(
            pending.call.arguments, [&](NetGuid guid) { return guids_.target(guid); }, *rpc.type, arguments, {},
            &engine_);
        if (decoded)
            detail::run_call(*target, rpc, arguments);
        else
            status_ = Error{"it sent bad arguments to " + target->type().class_name() + "." + rpc.name + ": " +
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
