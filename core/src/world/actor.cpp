#include "base/raise.hpp"
#include "world/actor_links.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/world.hpp>

namespace sheaf {

Actor::Actor() = default;
Actor::~Actor() = default;

void Actor::sheaf_describe(ClassBuilder<Self>& type) {
    type.within<Level>();
    type.property<&Self::location>("location").range(-50'000, 50'000).precision(0.01);
    type.property<&Self::rotation>("rotation");
    type.property<&Self::scale>("scale").range(-1000, 1000).precision(0.01);
    type.property<&Self::velocity>("velocity").range(-5000, 5000).precision(0.01);
    type.property<&Self::sheaf_owner_>("owner");
}

bool Actor::is_placed() const {
    return detail::state_of(*this).has_stable_name();
}

void Actor::sheaf_life_begins() {
    detail::for_each_inner(*this, [](Object& inner) {
        auto* component = cast<Component>(&inner);
        if (component != nullptr && !detail::state_of(inner).unannounced) component->sheaf_ensure_registered();
    });
    sheaf_begin_play();
    detail::for_each_inner(*this, detail::Lifecycle::start);
    detail::run_callback(*this, "a handler of its beginning", [&] { world()->actor_began_play.emit(*this); });
}

void Actor::sheaf_life_ends(EndPlayReason reason) {
    if (is_playing()) {
        detail::run_callback(*this, "a handler of its end", [&] { world()->actor_ending_play.emit(*this, reason); });
    }
    detail::for_each_inner_reversed(*this, [&](Object& inner) {
        if (inner.is_a<Component>()) detail::Lifecycle::stop(inner, reason);
    });
    sheaf_end_play(reason);
    sheaf_cut_links();
}

void Actor::remove_component(Component& component) {
    if (component.outer() != this) detail::raise("{} is not a component of {}", component.path(), path());
    component.destroy();
    detail::Lifecycle::stop(component, EndPlayReason::destroyed);
}

void Actor::sheaf_check_subobject(const Object& subobject, std::string_view action) const {
    if (subobject.find_outer<Actor>() != this) {
        detail::raise("cannot {} {}: it is not inside {}", action, subobject.path(), path());
    }
    if (!has_authority()) detail::raise("cannot {} {}: only the authority can", action, subobject.path());
}

void Actor::add_replicated_subobject(Object& subobject) {
    sheaf_check_subobject(subobject, "replicate");
    if (!subobject.type().replicates()) {
        detail::raise("cannot replicate {}: its class {} is not replicated()", subobject.path(),
                      subobject.type().class_name());
    }
    if (!subobject.outer()->is_replicated()) {
        detail::raise("cannot replicate {}: its outer {} does not replicate", subobject.path(),
                      subobject.outer()->name());
    }
    detail::Lifecycle::replicate(subobject);
    if (!subobject.is_replicated()) {
        detail::raise("cannot replicate {}: it is being destroyed, or is a subsystem in no collection",
                      subobject.path());
    }
}

void Actor::remove_replicated_subobject(Object& subobject) {
    sheaf_check_subobject(subobject, "stop replicating");
    if (detail::state_of(subobject).has_stable_name()) {
        detail::raise("cannot stop replicating {}: clients make a default subobject themselves; destroy it instead",
                      subobject.path());
    }
    detail::Lifecycle::stop_replicating(subobject);
}

void Actor::set_subobject_visibility(Object& subobject, Visibility visibility) {
    sheaf_check_subobject(subobject, "set the visibility of");
    detail::ObjectState& state = detail::state_of(subobject);
    if (std::exchange(state.visibility, visibility) == visibility || state.record == nullptr) return;
    detail::driver_of(*this)->visibility_changed(subobject);
}

}  // namespace sheaf
