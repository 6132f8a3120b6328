#include "base/raise.hpp"
#include "object/class_checks.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/core/world/local_player.hpp>

#include <cmath>

namespace sheaf {
namespace {

using detail::is_engine_managed;
using detail::Lifecycle;

Result<void> check_gameplay_move(const Object& object, const Object& outer) {
    if (is_engine_managed(object.type()) || detail::NetView(object).is_class_default() || object.is_a<LocalPlayer>())
        return Error{"it belongs to the engine"};
    if (&outer.engine() != &object.engine()) return Error{"that is in another engine"};
    if (detail::NetView(outer).is_class_default() || outer.is_a<Class>() || outer.is_a<Package>())
        return Error{"that belongs to a class"};
    if (Result<void> fits = Lifecycle::check_move(object, outer); !fits) return fits;
    if (object.is_a<Actor>() && !detail::LevelAccess::is_listed(static_cast<const Level&>(outer)))
        return Error{"that is no level of the world"};

    const auto* subsystem = cast<Subsystem>(&object);
    if (subsystem == nullptr || subsystem->holder() == nullptr) return {};
    return outer.owned_collection()->check_transfer(*subsystem);
}

Subscription add_timer(const Object& owner, Seconds delay, bool repeats, std::function<void()> callback) {
    if (!std::isfinite(delay.count()) || delay.count() < 0) {
        detail::raise("{}: a timer's delay must be finite and not negative", owner.path());
    }
    Engine& engine = owner.engine();
    return engine.parts().timers.add(owner, engine.time() + delay, repeats ? std::optional(delay) : std::nullopt,
                                     std::move(callback));
}

}  // namespace

Object::Object() = default;
Object::~Object() = default;

std::string Object::name() const {
    if (sheaf_state_.has_stable_name()) return sheaf_state_.extras->stable_name;
    if (sheaf_state_.guid) return fmt::format("{}_{}", type().class_name(), sheaf_state_.guid.value);
    return fmt::format("{}_L{}", type().class_name(), sheaf_state_.serial);
}

std::string Object::path() const {
    return outer() == nullptr ? name() : outer()->path() + "/" + name();
}

bool Object::is_a(const Class& base) const {
    return type().derives_from(base);
}

bool Object::sheaf_is_a(const detail::ClassKey& key) const {
    return type().derives_from(key);
}

Object* Object::sheaf_find_outer(const detail::ClassKey& key) const {
    Object* candidate = outer();
    while (candidate != nullptr && !candidate->sheaf_is_a(key)) candidate = candidate->outer();
    return candidate;
}

Object* Object::sheaf_find_context(const detail::ClassKey& key) const {
    auto* candidate = const_cast<Object*>(this);
    while (candidate != nullptr && !candidate->sheaf_is_a(key)) candidate = candidate->sheaf_context_outer();
    return candidate;
}

Object* Object::find_inner(std::string_view name) const {
    for (Object* inner = sheaf_state_.first_inner; inner != nullptr; inner = inner->sheaf_state_.next) {
        if (inner->name() == name) return inner;
    }
    return nullptr;
}

Object* Object::sheaf_next_inner(const detail::ClassKey& key, const Object* after) const {
    Object* inner = after == nullptr ? sheaf_state_.first_inner : after->sheaf_state_.next;
    while (inner != nullptr && (!inner->sheaf_is_a(key) || inner->sheaf_state_.unlisted))
        inner = inner->sheaf_state_.next;
    return inner;
}

Engine& Object::engine() const {
    if (sheaf_state_.type == nullptr) {
        throw std::logic_error("an object has no engine yet in its constructor; use on_construct or a later callback");
    }
    return *sheaf_state_.type->info().engine;
}

const Log& Object::log() const {
    return engine().parts().log;
}

GameInstance* Object::game_instance() const {
    return static_cast<GameInstance*>(sheaf_find_context(GameInstance::class_key));
}

World* Object::world() const {
    return static_cast<World*>(sheaf_find_context(World::class_key));
}

Subsystem* Object::find_subsystem(std::string_view class_name) const {
    const Class* wanted = engine().find_class(class_name);
    return wanted == nullptr ? nullptr : sheaf_find_subsystem(wanted->recipe().key);
}

Subsystem* Object::sheaf_find_subsystem(const detail::ClassKey& key) const {
    const Class* wanted = engine().parts().classes.find(key.id);
    if (wanted == nullptr) return nullptr;
    const auto collection_of = [&](const Object* owner) -> const SubsystemCollection* {
        const SubsystemCollection* collection = owner == nullptr ? nullptr : owner->owned_collection();
        return collection != nullptr && wanted->derives_from(collection->family_key()) ? collection : nullptr;
    };
    for (const Object* owner = this; owner != nullptr; owner = owner->sheaf_context_outer()) {
        if (const SubsystemCollection* collection = collection_of(owner)) return collection->find(key);
    }
    // The subsystems of the engine and the editor are visible from every object, whatever its package.
    for (const Object* owner : std::initializer_list<const Object*>{&engine(), engine().editor()}) {
        if (const SubsystemCollection* collection = collection_of(owner)) return collection->find(key);
    }
    return nullptr;
}

SubsystemCollection* Object::owned_collection() const {
    const auto reach = type().recipe().collection;
    return reach == nullptr ? nullptr : &reach(const_cast<Object&>(*this));
}

Object& Object::create_subobject(const Class& type, const std::function<void(Object&)>& initialise) {
    if (type.derives_from<Actor>()) detail::raise("{} is an actor, so World::spawn creates it", type.class_name());
    if (is_engine_managed(type)) detail::raise("only the engine creates a {}", type.class_name());
    return Lifecycle::spawn(type, *this, nullptr, [&](Object& subobject) {
        if (initialise) initialise(subobject);
    });
}

void Object::destroy() {
    if (sheaf_state_.proxy && sheaf_state_.replicated) {
        detail::raise<std::logic_error>("{} is replicated, so only the authority can destroy it", path());
    }
    if (sheaf_state_.is_default || is_engine_managed(type())) {
        detail::raise<std::logic_error>("{} belongs to the engine, which alone can destroy it", path());
    }
    Lifecycle::mark_pending_destroy(*this, EndPlayReason::destroyed);
    // A subsystem leaves its collection at once, so that its class can be added again in the same tick.
    if (is_a<Subsystem>()) Lifecycle::stop(*this, EndPlayReason::destroyed);
}

void Object::move_to(Object& new_outer) {
    if (sheaf_state_.proxy && sheaf_state_.replicated)
        detail::raise<std::logic_error>("{} is replicated, so only the authority can move it", path());
    if (&new_outer == outer()) return;
    if (const Result<void> fits = check_gameplay_move(*this, new_outer); !fits)
        detail::raise("cannot move {} to {}: {}", path(), new_outer.path(), fits.error());

    Object& previous_outer = *outer();
    if (auto* actor = cast<Actor>(this)) {
        if (actor->is_placed()) Lifecycle::unplace(*actor);
        Lifecycle::move(*actor, new_outer);
        if (sheaf_state_.record != nullptr) detail::driver_of(*this)->actor_moved(*actor);
        return Lifecycle::announce_move(*actor, previous_outer);
    }
    const bool could_replicate = Lifecycle::can_replicate(type(), previous_outer);
    if (!Lifecycle::can_replicate(type(), new_outer)) Lifecycle::stop_replicating(*this);
    Lifecycle::move(*this, new_outer);
    if (sheaf_state_.record != nullptr) {
        detail::check_audience(*this);
        detail::driver_of(*this)->object_moved(*this);
    } else if (!could_replicate && engine().net_mode() != NetMode::client) {
        Lifecycle::replicate(*this);
    }
    Lifecycle::announce_move(*this, previous_outer);
}

Signal<Object&>& Object::inner_added() const {
    return Lifecycle::graph_signals(*this).inner_added;
}

Signal<Object&>& Object::inner_removed() const {
    return Lifecycle::graph_signals(*this).inner_removed;
}

Signal<Object&>& Object::outer_changed() const {
    return Lifecycle::graph_signals(*this).outer_changed;
}

Connection* Object::caller() const {
    return engine().parts().caller;
}

Subscription Object::set_timer(Seconds delay, std::function<void()> callback) const {
    return add_timer(*this, delay, false, std::move(callback));
}

Subscription Object::set_repeating_timer(Seconds period, std::function<void()> callback) const {
    return add_timer(*this, period, true, std::move(callback));
}

const Class& Object::class_for(const detail::ClassKey& key) const {
    return engine().parts().classes.get(key);
}

}  // namespace sheaf
