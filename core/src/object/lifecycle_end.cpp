// The second half of a life: end of play, release of references, and freeing.

#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/level.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

void tell_driver_released(Object& object) {
    const ObjectState& state = state_of(object);
    if (state.record == nullptr && !state.guid) return;
    if (NetDriver* driver = driver_of(object)) driver->object_released(object);
}

void tell_driver_ending(Object& object) {
    if (state_of(object).record != nullptr) driver_of(object)->object_ending(object);
}

void end_references(ObjectState& state) {
    state.released = true;
    for (Anchor* anchor : {state.anchor.get(), state.extras ? state.extras->adopted_anchor.get() : nullptr}) {
        if (anchor != nullptr) *anchor = {.users = anchor->users, .gone = true};
    }
}

}  // namespace

void Lifecycle::stop_replicating(Object& object) {
    if (!object.sheaf_state_.replicated) return;
    for_each_inner_reversed(object, stop_replicating);
    tell_driver_released(object);
    object.sheaf_state_.replicated = false;
    object.sheaf_state_.frozen = false;
    object.sheaf_state_.guid = {};
}

void Lifecycle::stop(Object& object, EndPlayReason reason) {
    ObjectState& state = object.sheaf_state_;
    if (state.stopping) return;
    state.stopping = true;
    NetDriver* driver = driver_of(object);
    if (state.departing && object.is_a<Playable>()) tell_driver_ending(object);
    if (driver != nullptr && state.record != nullptr) driver->object_stopping(object, reason);

    run_callback(object, "end of play", [&] { object.sheaf_life_ends(reason); });
    if (SubsystemCollection* collection = object.owned_collection()) collection->uninit();
    for_each_inner_reversed(object, [&](Object& inner) { stop(inner, reason); });
    state.stopped = true;
}

void Lifecycle::mark_destroying(Object& object) {
    object.sheaf_state_.destroying = true;
    for_each_inner(object, mark_destroying);
}

void Lifecycle::mark_pending_destroy(Object& object, EndPlayReason reason) {
    if (object.sheaf_state_.destroying) return;
    mark_destroying(object);
    object.engine().parts().doomed.push_back({AnchorPtr::of(&object), reason});
    object.sheaf_state_.departing = true;
    if (!object.is_a<Playable>()) tell_driver_ending(object);
}

void Lifecycle::destroy_from_replication(Object& object, EndPlayReason reason) {
    if (object.sheaf_state_.stopping) return;
    mark_pending_destroy(object, reason);
    // A subsystem's `on_destroyed_from_replication` is what uninitialises it; all else ends play first.
    if (!object.is_a<Subsystem>()) stop(object, reason);
    tell_destroyed_from_replication(object);
    stop(object, reason);
}

void Lifecycle::tell_destroyed_from_replication(Object& object) {
    if (!object.sheaf_state_.replicated) return;
    for_each_inner_reversed(object, tell_destroyed_from_replication);
    object.sheaf_state_.replicated = false;
    // A default subobject came with its outer, not from replication, and goes the same way.
    if (object.sheaf_state_.has_stable_name() && object.outer()->is_destroying()) return;
    run_callback(object, "on_destroyed_from_replication", [&] { object.on_destroyed_from_replication(); });
    if (auto* actor = object.find_outer<Actor>()) {
        run_callback(*actor, "on_subobject_destroyed_from_replication",
                     [&] { actor->on_subobject_destroyed_from_replication(object); });
    }
}

void Lifecycle::free_pending_destroy(Engine& engine) {
    assert(engine.parts().callback_depth == 0);
    std::vector<Doomed>& doomed = engine.parts().doomed;
    std::vector<Object*> batch;
    while (!doomed.empty()) {
        // All end play before any is released, so that their callbacks can still reach one another.
        batch.clear();
        for (std::size_t i = 0; i < doomed.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows meanwhile
            if (Object* object = doomed[i].object.object()) stop(*batch.emplace_back(object), doomed[i].reason);
        }
        doomed.clear();
        // A level is inside its world in all but its path, so its actors go while they can still reach that.
        std::ranges::stable_partition(batch, [](const Object* object) { return object->is_a<Level>(); });
        for (Object* object : batch) release(*object);
        std::erase_if(batch, [](const Object* object) { return object->outer()->sheaf_state_.released; });
        for (Object* object : batch) free(*object);
    }
}

void Lifecycle::release(Object& object) {
    if (object.sheaf_state_.released) return;
    for_each_inner_reversed(object, release);
    run_callback(object, "on_destroy", [&] { object.on_destroy(); });
    tell_driver_released(object);
    end_references(object.sheaf_state_);
}

void Lifecycle::free(Object& object) {
    while (Object* inner = object.sheaf_state_.last_inner) free(*inner);
    if (object.sheaf_state_.smoothed) object.engine().parts().smoother.remove(object);
    end_references(object.sheaf_state_);
    unlink(object);
    delete &object;
}

void Lifecycle::unlink(Object& object) {
    ObjectState& state = object.sheaf_state_;
    if (state.outer == nullptr) return;
    ObjectState& around = state.outer->sheaf_state_;
    (state.previous != nullptr ? state.previous->sheaf_state_.next : around.first_inner) = state.next;
    (state.next != nullptr ? state.next->sheaf_state_.previous : around.last_inner) = state.previous;
}

void Lifecycle::dismantle(Object& object) {
    mark_destroying(object);
    stop(object, EndPlayReason::quit);
    free_pending_destroy(object.engine());
    release(object);
    while (Object* inner = object.sheaf_state_.last_inner) free(*inner);
    unlink(object);
}

void Lifecycle::free_package(Object& package) {
    mark_destroying(package);
    stop(package, EndPlayReason::quit);
    release(package);
    free(package);
}

}  // namespace sheaf::detail
