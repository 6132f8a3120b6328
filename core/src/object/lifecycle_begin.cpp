// The first half of a life: construction, registration with the network, and start.

#include "base/raise.hpp"
#include "base/scope_exit.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/game_instance.hpp>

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

}  // namespace sheaf::detail
