#include "base/raise.hpp"
#include "base/scope_exit.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/core/world/level.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

/// Far above real use, and low enough to stop a class that is its own default subobject.
constexpr int max_outer_depth = 32;

int outer_depth(const Object& object) {
    return object.outer() == nullptr ? 0 : 1 + outer_depth(*object.outer());
}

void bind_properties(Object& object) {
    const ClassInfo& info = object.type().info();
    for (std::size_t index = 0; index < info.properties.size(); ++index) {
        const Property& property = info.properties[index];
        if (property.set_default) property.set_default(object);
        if (property.slot != nullptr && !property.slot(object).bind(object, index)) {
            raise("{}.{}: it lies more than 2 MiB into its object", info.name, property.name);
        }
    }
}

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

Object& Lifecycle::create(const Class& type, Object& outer, std::string_view stable_name) {
    const bool is_local_actor = stable_name.empty() && type.derives_from<Actor>();
    if (const std::string problem = why_not_within(type, outer); !problem.empty()) raise("{}", problem);
    return construct(type, outer, stable_name, state_of(outer).is_default, state_of(outer).proxy && !is_local_actor);
}

Object& Lifecycle::create_default(const Class& type) {
    return construct(type, *type.outer(), "Default__" + type.class_name(), true, state_of(type).proxy);
}

Object& Lifecycle::create_proxy(const Class& type, Object& outer) {
    Object& object = construct(type, outer, {}, false, true);
    state_of(object).replicated = true;
    state_of(object).unannounced = true;
    for_each_inner(object, replicate);
    return object;
}

std::string Lifecycle::why_not_within(const Class& type, const Object& outer) {
    const ClassInfo& info = type.info();
    if (info.abstract) return fmt::format("{} is abstract", info.name);
    if (!type.can_exist_here()) {
        return fmt::format("{} is {}-only", info.name, info.side == Side::server ? "server" : "client");
    }
    if (info.within && !outer.type().derives_from(*info.within)) {
        return fmt::format("{} must live within {}, but {} is of class {}", info.name, info.within->name, outer.path(),
                           outer.type().class_name());
    }
    if (outer_depth(outer) >= max_outer_depth) {
        return fmt::format("{} would be more than {} outers deep", info.name, max_outer_depth);
    }
    return {};
}

Object& Lifecycle::construct(const Class& type, Object& outer, std::string_view stable_name, bool is_default,
                             bool proxy) {
    const CallbackScope scope(outer);
    Object& object = *type.recipe().construct();
    attach(object, type, &outer, stable_name);
    object.sheaf_state_.is_default = is_default;
    object.sheaf_state_.proxy = proxy;
    try {
        bind_properties(object);
        if (type.info().is_smoothed) object.engine().parts().smoother.add(object);
        for (const DefaultSubobject& entry : type.info().default_subobjects) {
            const Class& subobject_class = object.class_for(entry.type);
            if (!subobject_class.can_exist_here()) continue;
            Object& subobject = create(subobject_class, object, entry.name);
            if (entry.assign != nullptr) entry.assign(object, subobject);
        }
        object.on_construct();
    } catch (...) {
        free(object);
        throw;
    }
    return object;
}

void Lifecycle::attach(Object& object, const Class& type, Object* outer, std::string_view stable_name) {
    ObjectState& state = object.sheaf_state_;
    state.type = &type;
    state.serial = ++object.engine().parts().last_serial;
    state.visibility = type.info().visibility;
    state.proxy = object.engine().net_mode() == NetMode::client;
    if (!stable_name.empty()) state.ensure_extras().stable_name = stable_name;
    if (SubsystemCollection* collection = object.owned_collection()) collection->owner_ = &object;
    if (outer == nullptr) return;

    ObjectState& around = outer->sheaf_state_;
    state.outer = outer;
    state.destroying = around.destroying;
    state.previous = around.last_inner;
    (around.last_inner != nullptr ? around.last_inner->sheaf_state_.next : around.first_inner) = &object;
    around.last_inner = &object;
}

void Lifecycle::launch(Object& object, FunctionRef<void()> initialise) {
    object.sheaf_state_.launching = true;
    const ScopeExit finish([&] { object.sheaf_state_.launching = false; });
    if (object.engine().net_mode() != NetMode::client) replicate(object);
    try {
        const CallbackScope scope(object);
        initialise();
    } catch (...) {
        mark_pending_destroy(object, EndPlayReason::destroyed);
        throw;
    }
    start(object);
}

bool Lifecycle::can_replicate(const Class& type, const Object& outer) {
    if (!type.replicates()) return false;
    if (type.derives_from<Actor>()) return outer.is_a<Level>();
    return outer.is_replicated() ||
           (type.derives_from<Subsystem>() && (outer.is_a<World>() || outer.is_a<GameInstance>()));
}

void Lifecycle::replicate(Object& object) {
    ObjectState& state = object.sheaf_state_;
    if (state.destroying || state.is_default || !can_replicate(object.type(), *state.outer)) return;
    // A client can only match what it made itself with the server's by name.
    if (state.proxy && !state.has_stable_name()) return;
    // A subsystem outside its collection must not join the clients' collections.
    if (const auto* subsystem = cast<Subsystem>(&object); subsystem != nullptr && subsystem->holder() == nullptr)
        return;

    if (!state.replicated) {
        state.replicated = true;
        if (NetDriver* driver = driver_of(object)) driver->object_registered(object);
    }
    for_each_inner(object, replicate);
}

void Lifecycle::announce(Object& object) {
    if (!object.sheaf_state_.unannounced) return;
    object.sheaf_state_.unannounced = false;
    run_callback(object, "on_created_from_replication", [&] { object.on_created_from_replication(); });
    // In case an override did not call its parent's.
    if (auto* subsystem = cast<Subsystem>(&object)) subsystem->sheaf_join_collection();
    if (auto* actor = object.find_outer<Actor>()) {
        run_callback(*actor, "on_subobject_created_from_replication",
                     [&] { actor->on_subobject_created_from_replication(object); });
    }
}

void Lifecycle::start(Object& object) {
    ObjectState& state = object.sheaf_state_;
    if (state.started || state.destroying || state.is_default || !state.outer->sheaf_state_.started) return;
    if (const auto* subsystem = cast<Subsystem>(&object); subsystem != nullptr && !subsystem->is_initialised()) return;

    // A client starts what it receives in the server's order, and not along with its outer.
    if (state.unannounced) return;
    state.started = true;
    object.sheaf_life_begins();
    init_collection(object);
    for_each_inner(object, start);
}

void Lifecycle::init_collection(Object& owner) {
    SubsystemCollection* collection = owner.owned_collection();
    if (collection != nullptr && collection->is_automatic()) collection->init();
}

bool is_static(const Object& object) {
    return state_of(object).has_stable_name() && (object.outer() == nullptr || is_static(*object.outer()));
}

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
