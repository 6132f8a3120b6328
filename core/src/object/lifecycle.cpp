#include "base/raise.hpp"
#include "base/scope_exit.hpp"
#include "object/class_checks.hpp"
#include "save/save_session.hpp"
#include "world/engine_parts.hpp"
#include "world/survivors.hpp"

#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/core/world/level.hpp>

#include <algorithm>
#include <cassert>
#include <optional>

namespace sheaf::detail {
namespace {

/// Stops the infinite recursion of a class that is its own default subobject. Real games stay far below it.
constexpr int max_outer_depth = 32;

int outer_depth(const Object& object) {
    return object.outer() == nullptr ? 0 : 1 + outer_depth(*object.outer());
}

int inner_depth(const Object& object) {
    int depth = 0;
    for_each_inner(object, [&](const Object& inner) { depth = std::max(depth, 1 + inner_depth(inner)); });
    return depth;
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

void report_change(const Object& object) {
    object.engine().parts().object_events.changed.emit(object);
}

void tell_driver_released(Object& object) {
    if (NetView(object).record() == nullptr && !object.net_guid()) return;
    if (NetDriver* driver = driver_of(object)) driver->object_released(object);
}

void tell_driver_ending(Object& object) {
    if (NetView(object).record() != nullptr) driver_of(object)->object_ending(object);
}

/// Lists the inners of a replicated object that do not replicate.
void list_withheld(const Object& outer, std::vector<Object*>& withheld) {
    if (!outer.is_replicated()) return;
    for_each_inner(outer, [&](Object& inner) {
        if (!inner.is_replicated()) withheld.push_back(&inner);
        list_withheld(inner, withheld);
    });
}

/// Lists the GUIDs in an actor that is about to get new ones. Clients will construct it anew, and learn only from a
/// removal that a default subobject is gone, so each of those gets a placeholder to be destroyed.
void prepare_to_unplace(Object& object, std::vector<std::pair<Object*, NetGuid>>& guids,
                        std::vector<Object*>& placeholders) {
    if (object.net_guid()) guids.emplace_back(&object, object.net_guid());
    for_each_inner(object, [&](Object& inner) { prepare_to_unplace(inner, guids, placeholders); });
    for (const DefaultSubobject& each : object.type().info().default_subobjects) {
        const Class& type = *object.engine().find_class(each.type.name);
        const Object* inner = find_by_stable_name(object, each.name);
        if (Lifecycle::can_replicate(type, object) && (inner == nullptr || inner->is_destroying()))
            placeholders.push_back(&Lifecycle::create(type, object, each.name));
    }
}

void clear_references(ObjectState& state) {
    state.stage = LifeStage::released;
    for (Anchor* anchor : {state.anchor.get(), state.extras ? state.extras->adopted_anchor.get() : nullptr}) {
        if (anchor != nullptr) *anchor = {.users = anchor->users, .gone = true};
    }
}

}  // namespace

ObjectExtras& ObjectState::ensure_extras() {
    if (!extras) extras = std::make_unique<ObjectExtras>();
    return *extras;
}

AnchorPtr Lifecycle::anchor(const Object& object) {
    ObjectState& state = object.sheaf_state_;
    if (state.stage == LifeStage::released) return AnchorPtr::make_gone();
    if (state.anchor.get() == nullptr) state.anchor = AnchorPtr::make(const_cast<Object*>(&object));
    return state.anchor;
}

Object& Lifecycle::create(const Class& type, Object& outer, std::string_view stable_name) {
    const bool is_local_actor = stable_name.empty() && type.derives_from<Actor>();
    if (const Result<void> fits = check_outer(type, outer); !fits) raise("{}", fits.error());
    return construct(type, outer, stable_name, outer.sheaf_state_.is_default,
                     outer.sheaf_state_.proxy && !is_local_actor);
}

Object& Lifecycle::create_default(const Class& type) {
    return construct(type, *type.outer(), "Default__" + type.class_name(), true, type.sheaf_state_.proxy);
}

Object& Lifecycle::create_proxy(const Class& type, Object& outer) {
    Object& object = construct(type, outer, {}, false, true);
    object.sheaf_state_.replicated = true;
    object.sheaf_state_.unannounced = true;
    for_each_inner(object, replicate);
    return object;
}

Object& Lifecycle::create_stand_in(const Class& type, Object& outer) {
    if (const Result<void> fits = check_outer(type, outer); !fits) raise("{}", fits.error());
    Object& actor = construct(type, outer, {}, false, true);
    actor.sheaf_state_.unannounced = true;
    return actor;
}

void Lifecycle::discard_stand_in(Object& actor) {
    actor.sheaf_state_.replicated = true;
    destroy_from_replication(actor, EndPlayReason::irrelevant);
}

void Lifecycle::adopt_stand_in(Object& actor) {
    actor.sheaf_state_.replicated = true;
    for_each_inner(actor, replicate);
    std::vector<Object*> own;
    list_withheld(actor, own);
    for (Object* each : own) {
        if (can_replicate(each->type(), *each->outer())) mark_pending_destroy(*each, EndPlayReason::irrelevant);
    }
}

Result<void> Lifecycle::check_outer(const Class& type, const Object& outer) {
    const ClassInfo& info = type.info();
    if (info.abstract) return Error{fmt::format("{} is abstract", info.name)};
    if (!type.can_exist_here()) {
        return Error{fmt::format("{} is {}-only", info.name, info.side == Side::server ? "server" : "client")};
    }
    if (info.within && !outer.type().derives_from(*info.within)) {
        return Error{fmt::format("{} must live within {}, but {} is of class {}", info.name, info.within->name,
                                 outer.path(), outer.type().class_name())};
    }
    if (outer_depth(outer) >= max_outer_depth) {
        return Error{fmt::format("{} would be more than {} outers deep", info.name, max_outer_depth)};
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
    EngineParts& parts = object.engine().parts();
    object.sheaf_state_.origin = parts.origin;
    const OriginScope setup(object.engine(), Origin::setup);
    try {
        bind_properties(object);
        if (type.info().is_smoothed) object.sheaf_state_.smoothed = &object.engine().parts().smoother.add(object);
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
    if (parts.saves != nullptr) parts.saves->tracker.on_created(object);
    return object;
}

void Lifecycle::attach(Object& object, const Class& type, Object* outer, std::string_view stable_name) {
    ObjectState& state = object.sheaf_state_;
    assert(state.type == nullptr && (outer != nullptr || type.derives_from(Package::class_key)));
    state.type = &type;
    state.serial = ++object.engine().parts().last_serial;
    state.visibility = type.info().visibility;
    state.proxy = object.engine().net_mode() == NetMode::client;
    if (!stable_name.empty()) state.ensure_extras().stable_name = stable_name;
    if (SubsystemCollection* collection = object.owned_collection()) collection->owner_ = &object;
    if (outer == nullptr) {
        state.stage = LifeStage::started;
        state.was_started = true;
        return;
    }

    if (outer->is_destroying()) state.stage = LifeStage::pending_destroy;
    link(object, *outer);
}

void Lifecycle::link(Object& object, Object& outer) {
    ObjectState& state = object.sheaf_state_;
    ObjectState& parent = outer.sheaf_state_;
    state.outer = &outer;
    state.previous = parent.last_inner;
    state.next = nullptr;
    // A level lists its actors oldest first, also those that move in.
    if (state.previous != nullptr && serial(*state.previous) > state.serial && object.is_a<Actor>()) {
        while (state.previous != nullptr && serial(*state.previous) > state.serial)
            state.next = std::exchange(state.previous, state.previous->sheaf_state_.previous);
    }
    (state.previous != nullptr ? state.previous->sheaf_state_.next : parent.first_inner) = &object;
    (state.next != nullptr ? state.next->sheaf_state_.previous : parent.last_inner) = &object;
    report_change(object);
}

Object& Lifecycle::spawn(const Class& type, Object& outer, const Actor* owner, FunctionRef<void(Object&)> initialise) {
    EngineParts& parts = outer.engine().parts();
    const Restorer::Window window(parts.restorer);
    const auto has_same_owner = [&](const Object& each) {
        return !each.is_a<Actor>() || owner == nullptr || static_cast<const Actor&>(each).owner() == owner;
    };
    Object* claimed = parts.restorer != nullptr ? parts.restorer->claim(outer, type, has_same_owner) : nullptr;
    Object& object = claimed != nullptr ? *claimed : create(type, outer);

    object.sheaf_state_.spawning = true;
    const ScopeExit finish([&] { object.sheaf_state_.spawning = false; });
    if (claimed == nullptr && object.engine().net_mode() != NetMode::client) replicate(object);
    try {
        const CallbackScope scope(object);
        const OriginScope setup(object.engine(), Origin::setup);
        initialise(object);
    } catch (...) {
        mark_pending_destroy(object, EndPlayReason::destroyed);
        throw;
    }
    if (claimed != nullptr)
        parts.restorer->restore_claimed(object);
    else if (parts.saves != nullptr && object.is_a<Actor>())
        parts.saves->on_spawned(static_cast<Actor&>(object));
    start(object);
    return object;
}

bool Lifecycle::can_replicate(const Class& type, const Object& outer) {
    if (!type.replicates()) return false;
    if (type.derives_from<Actor>()) return outer.is_a<Level>();
    return outer.is_replicated() ||
           (type.derives_from<Subsystem>() && (outer.is_a<World>() || outer.is_a<GameInstance>()));
}

void Lifecycle::replicate(Object& object) {
    ObjectState& state = object.sheaf_state_;
    if (object.is_destroying() || state.is_default || !can_replicate(object.type(), *state.outer)) return;
    // An object that a client created itself can be matched to the server's only by a stable name.
    if (state.proxy && !state.has_stable_name()) return;
    // A replicated subsystem joins the collection on clients, so one that is in no collection must not replicate.
    if (const auto* subsystem = cast<Subsystem>(&object); subsystem != nullptr && subsystem->holder() == nullptr)
        return;

    if (!state.replicated) {
        state.replicated = true;
        report_change(object);
        if (!state.proxy) check_audience(object);
        if (NetDriver* driver = driver_of(object)) driver->object_registered(object);
    }
    for_each_inner(object, replicate);
}

void Lifecycle::announce(Object& object) {
    if (!object.sheaf_state_.unannounced) return;
    object.sheaf_state_.unannounced = false;
    run_callback(object, "on_created_from_replication", [&] { object.on_created_from_replication(); });
    // `Subsystem::on_created_from_replication` does this too, but an override may not have called it.
    if (auto* subsystem = cast<Subsystem>(&object)) {
        if (SubsystemCollection* collection = object.outer()->owned_collection()) collection->adopt(*subsystem);
    }
    if (auto* actor = object.find_outer<Actor>()) ActorAccess::tell_subobject_created(*actor, object);
}

void Lifecycle::start(Object& object) {
    ObjectState& state = object.sheaf_state_;
    if (state.stage != LifeStage::created || state.is_default || stage(*state.outer) != LifeStage::started) return;
    if (const auto* subsystem = cast<Subsystem>(&object); subsystem != nullptr && !subsystem->is_initialised()) return;

    // A received object is started by replication in the server's order, not together with its outer.
    if (state.unannounced) return;
    state.stage = LifeStage::started;
    state.was_started = true;
    object.engine().parts().readiness.add(object);
    const InitScope init(object);
    object.sheaf_life_begins();
    init_collection(object);
    // Its own begin of play may have ended or moved it.
    if (state.stage < LifeStage::stopping && !state.is_added) {
        state.is_added = true;
        emit(*state.outer, &GraphSignals::inner_added, object);
    }
    start_inners(object);
}

void Lifecycle::start_inners(const Object& outer) {
    // A callback that moves an inner away leads the walk astray, so it is then repeated.
    const std::uint64_t& move_count = outer.engine().parts().move_count;
    for (std::optional<std::uint64_t> before; std::exchange(before, move_count) != move_count;)
        for_each_inner(outer, start);
}

GraphSignals& Lifecycle::graph_signals(const Object& object) {
    std::unique_ptr<GraphSignals>& signals = object.sheaf_state_.ensure_extras().graph_signals;
    if (!signals) signals = std::make_unique<GraphSignals>();
    return *signals;
}

void Lifecycle::emit(const Object& source, Signal<Object&> GraphSignals::* signal, Object& argument) {
    const ObjectExtras* extras = source.sheaf_state_.extras.get();
    if (extras == nullptr || !extras->graph_signals) return;
    run_callback(source, "a handler of a change of its inners or its outer",
                 [&] { ((*extras->graph_signals).*signal).emit(argument); });
}

Result<void> Lifecycle::check_move(const Object& object, const Object& outer) {
    if (object.is_a<Actor>() && !outer.is_a<Level>()) return Error{"an actor's outer is a level; use set_owner"};
    if (object.sheaf_state_.has_stable_name() && !object.is_a<Actor>())
        return Error{"a default subobject belongs to its outer's class"};
    if (object.is_destroying())
        return Error{"it is being destroyed; move it before destroy() is called on it or its outer"};
    if (outer.is_destroying()) return Error{"that is being destroyed"};
    for (const Object* each = &outer; each != nullptr; each = each->outer()) {
        if (each == &object) return Error{"it would be inside itself"};
    }
    if (Result<void> fits = check_outer(object.type(), outer); !fits) return fits;

    const SubsystemCollection* collection = outer.owned_collection();
    if (object.is_a<Subsystem>() && (collection == nullptr || !object.type().derives_from(collection->family_key())))
        return Error{"that is not a Manager of its family"};
    // On a client, an inner that is about to move elsewhere may come along for a moment.
    const int limit = object.is_replicated() && !object.has_authority() ? 2 * max_outer_depth : max_outer_depth;
    if (outer_depth(outer) + 1 + inner_depth(object) > limit)
        return Error{fmt::format("what is inside it would be more than {} outers deep", max_outer_depth)};
    return {};
}

void Lifecycle::move(Object& object, Object& outer) {
    EngineParts& parts = object.engine().parts();
    ++parts.move_count;
    parts.readiness.move(object, [&] {
        detach(object);
        link(object, outer);
    });
    auto* subsystem = cast<Subsystem>(&object);
    if (subsystem != nullptr && subsystem->holder() != nullptr)
        subsystem->holder()->transfer(*subsystem, *outer.owned_collection());
    // No init makes it here. A save still brings back an actor that came with the world, wherever it has gone.
    if (!object.is_a<Actor>() || object.sheaf_state_.origin != Origin::opening)
        object.sheaf_state_.origin = Origin::gameplay;
    note_saved_move(object);
}

void Lifecycle::announce_move(Object& object, Object& previous_outer) {
    ObjectState& state = object.sheaf_state_;
    Object& outer = *state.outer;
    // Any handler may end the object or move it on. An outer that has not heard of it by then never does.
    const auto has_left = [&] { return state.outer != &outer || state.stage >= LifeStage::stopping; };
    const bool had_started = state.was_started;
    const bool was_added = state.is_added;
    state.is_added = false;
    auto* subsystem = cast<Subsystem>(&object);

    if (subsystem != nullptr && previous_outer.owned_collection() != nullptr)
        previous_outer.owned_collection()->announce_removed(*subsystem);
    if (was_added) emit(previous_outer, &GraphSignals::inner_removed, object);
    if (SubsystemCollection* holder = subsystem != nullptr && !has_left() ? subsystem->holder() : nullptr)
        subsystem->is_initialised() ? holder->announce_added(*subsystem) : holder->initialise(*subsystem);
    if (has_left()) return;
    if (!had_started) return start(object);
    if (!state.is_added) {
        state.is_added = true;
        emit(outer, &GraphSignals::inner_added, object);
    }
    if (state.stage < LifeStage::stopping) emit(object, &GraphSignals::outer_changed, previous_outer);
}

void Lifecycle::announce_leaving(Object& object) {
    if (!object.sheaf_state_.is_added) return;
    object.sheaf_state_.is_added = false;
    emit(*object.outer(), &GraphSignals::inner_removed, object);
}

void Lifecycle::unplace(Object& actor) {
    EngineParts& parts = actor.engine().parts();
    if (parts.saves != nullptr) parts.saves->tracker.on_ending(actor);
    LevelAccess::forget_placed(*cast<Level>(actor.outer()), actor.name());
    std::vector<std::pair<Object*, NetGuid>> guids;
    std::vector<Object*> placeholders;
    std::vector<Object*> withheld;
    remember_placement(static_cast<Actor&>(actor));
    list_withheld(actor, withheld);
    prepare_to_unplace(actor, guids, placeholders);
    // A component that has been destroyed would else stay on clients, since its end of play is still to come.
    for (const PendingDestroy& each : parts.pending_destroy) {
        Object* part = each.object.object();
        if (part != nullptr && part->find_outer<Actor>() == &actor) tell_driver_ending(*part);
    }
    // Clients end their copy whole, as after a destroy, and do not first lose its subobjects.
    if (actor.sheaf_state_.record != nullptr) parts.driver->object_stopping(actor, EndPlayReason::destroyed);
    stop_replicating(actor);
    for (const auto& [object, guid] : guids) {
        tell_driver_released(*object);
        object->sheaf_state_.guid = {};
        report_change(*object);
    }
    actor.sheaf_state_.extras->stable_name.clear();
    actor.sheaf_state_.origin = Origin::opening;
    if (actor.engine().net_mode() != NetMode::client) replicate(actor);
    for (Object* each : withheld) stop_replicating(*each);
    for (Object* each : placeholders) mark_pending_destroy(*each, EndPlayReason::destroyed);
    for (const auto& [object, guid] : guids) {
        if (parts.driver != nullptr && object->net_guid()) parts.driver->guid_replaced(guid, *object);
    }
}

void Lifecycle::init_collection(Object& owner) {
    SubsystemCollection* collection = owner.owned_collection();
    if (collection != nullptr && collection->is_automatic()) collection->init();
}

bool is_static(const Object& object) {
    return NetView(object).has_stable_name() && (object.outer() == nullptr || is_static(*object.outer()));
}

void Lifecycle::stop_replicating(Object& object) {
    if (!object.sheaf_state_.replicated) return;
    for_each_inner_reversed(object, stop_replicating);
    tell_driver_released(object);
    object.sheaf_state_.replicated = false;
    object.sheaf_state_.frozen = false;
    object.sheaf_state_.guid = {};
    report_change(object);
}

void Lifecycle::stop(Object& object, EndPlayReason reason) {
    ObjectState& state = object.sheaf_state_;
    assert(object.is_destroying());
    if (state.stage >= LifeStage::stopping) return;
    state.stage = LifeStage::stopping;
    NetDriver* driver = driver_of(object);
    if (state.smoothed != nullptr) Smoother::release_held_values(*state.smoothed);
    if (state.unlisted && object.is_a<Playable>()) tell_driver_ending(object);
    if (driver != nullptr && state.record != nullptr) driver->object_stopping(object, reason);

    run_callback(object, "end of play", [&] { object.sheaf_life_ends(reason); });
    if (SubsystemCollection* collection = object.owned_collection()) collection->uninit();
    for_each_inner_reversed(object, [&](Object& inner) { stop(inner, reason); });
    assert(state.stage == LifeStage::stopping);
    state.stage = LifeStage::stopped;
    object.engine().parts().readiness.remove(object);
    if (state.is_added) emit(*state.outer, &GraphSignals::inner_removed, object);
}

void Lifecycle::mark_subtree(Object& object) {
    object.sheaf_state_.stage = std::max(stage(object), LifeStage::pending_destroy);
    for_each_inner(object, mark_subtree);
}

void Lifecycle::mark_pending_destroy(Object& object, EndPlayReason reason) {
    if (object.is_destroying()) return;
    mark_subtree(object);
    object.engine().parts().pending_destroy.push_back({AnchorPtr::of(&object), reason});
    object.sheaf_state_.unlisted = true;
    if (object.sheaf_state_.record != nullptr) driver_of(object)->destroy_requested(object);
    if (!object.is_a<Playable>()) tell_driver_ending(object);
}

void Lifecycle::destroy_from_replication(Object& object, EndPlayReason reason) {
    if (stage(object) >= LifeStage::stopping) return;
    mark_pending_destroy(object, reason);
    // A subsystem is uninitialised by its `on_destroyed_from_replication`. Any other object ends play before that.
    if (!object.is_a<Subsystem>()) stop(object, reason);
    tell_destroyed_from_replication(object);
    stop(object, reason);
}

void Lifecycle::tell_destroyed_from_replication(Object& object) {
    if (!object.sheaf_state_.replicated) return;
    for_each_inner_reversed(object, tell_destroyed_from_replication);
    object.sheaf_state_.replicated = false;
    // A default subobject was created with its outer, not by replication, so it gets no callback when both go.
    if (object.sheaf_state_.has_stable_name() && object.outer()->is_destroying()) return;
    run_callback(object, "on_destroyed_from_replication", [&] { object.on_destroyed_from_replication(); });
    if (auto* actor = object.find_outer<Actor>()) ActorAccess::tell_subobject_destroyed(*actor, object);
}

void Lifecycle::free_pending_destroy(Engine& engine) {
    assert(engine.parts().callback_depth == 0);
    std::vector<PendingDestroy>& queue = engine.parts().pending_destroy;
    std::vector<Object*> batch;
    while (!queue.empty()) {
        // Stop every object before releasing any, so that their end-of-play callbacks can still reach each other.
        batch.clear();
        for (std::size_t i = 0; i < queue.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows meanwhile
            if (Object* object = queue[i].object.object()) stop(*batch.emplace_back(object), queue[i].reason);
        }
        queue.clear();
        // Release levels first. A level's outer is its package, but its actors still need `world()` in `on_destroy`.
        std::ranges::stable_partition(batch, [](const Object* object) { return object->is_a<Level>(); });
        for (Object* object : batch) release(*object);
        std::erase_if(batch, [](const Object* object) { return stage(*object->outer()) == LifeStage::released; });
        for (Object* object : batch) free(*object);
    }
}

void Lifecycle::release(Object& object) {
    assert(object.is_destroying());
    if (stage(object) == LifeStage::released) return;
    for_each_inner_reversed(object, release);
    run_callback(object, "on_destroy", [&] { object.on_destroy(); });
    tell_driver_released(object);
    if (SaveSession* saves = object.engine().parts().saves) saves->tracker.on_ending(object);
    object.engine().parts().object_events.released.emit(object);
    clear_references(object.sheaf_state_);
}

void Lifecycle::free(Object& object) {
    while (Object* inner = object.sheaf_state_.last_inner) free(*inner);
    // One whose construction has failed is freed without a release.
    if (stage(object) != LifeStage::released) object.engine().parts().object_events.released.emit(object);
    if (SaveEntry* entry = SaveView(object).entry()) entry->table->forget(*entry);
    if (object.sheaf_state_.smoothed != nullptr) object.engine().parts().smoother.remove(object);
    object.sheaf_state_.smoothed = nullptr;
    clear_references(object.sheaf_state_);
    detach(object);
    delete &object;
}

void Lifecycle::detach(Object& object) {
    ObjectState& state = object.sheaf_state_;
    if (state.outer == nullptr) return;
    ObjectState& parent = state.outer->sheaf_state_;
    (state.previous != nullptr ? state.previous->sheaf_state_.next : parent.first_inner) = state.next;
    (state.next != nullptr ? state.next->sheaf_state_.previous : parent.last_inner) = state.previous;
}

void Lifecycle::shut_down(Engine& engine) {
    mark_subtree(engine);
    stop(engine, EndPlayReason::quit);
    free_pending_destroy(engine);
    release(engine);
    while (Object* inner = last_inner(engine)) free(*inner);
    detach(engine);
}

void Lifecycle::free_package(Object& package) {
    mark_subtree(package);
    stop(package, EndPlayReason::quit);
    release(package);
    free(package);
}

Object* find_by_stable_name(const Object& outer, std::string_view name) {
    if (const auto* level = cast<Level>(&outer)) return level->find_placed(name);
    return find_inner_if(outer, [&](const Object& inner) {
        return !name.empty() && NetView(inner).stable_name() == name && !inner.is_a<Level>() && !inner.is_a<World>();
    });
}

bool is_engine_managed(const Class& type) {
    for (const ClassKey& key : {Package::class_key, Class::class_key, Engine::class_key, Editor::class_key,
                                GameInstance::class_key, World::class_key, Level::class_key, Connection::class_key}) {
        if (type.derives_from(key)) return true;
    }
    return false;
}

}  // namespace sheaf::detail
