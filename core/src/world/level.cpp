#include "base/raise.hpp"

#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/core/world/level.hpp>
#include <sheaf/core/world/world.hpp>

namespace sheaf {

Actor* Level::find_placed(std::string_view name) const {
    const auto entry = placed_.find(name);
    return entry == placed_.end() ? nullptr : entry->second.get();
}

Actor& Level::spawn(const Class& type, Actor* owner, const std::function<void(Actor&)>& initialise) {
    if (!type.derives_from<Actor>()) detail::raise("{} is not an actor, so it cannot be spawned", type.class_name());
    // The level that holds the survivors during a travel takes no others.
    if (is_added_ && !is_destroying() && world_ && !detail::LevelAccess::is_listed(*this))
        return world_->level().spawn(type, owner, initialise);
    return static_cast<Actor&>(detail::Lifecycle::spawn(type, *this, owner, [&](Object& object) {
        auto& actor = static_cast<Actor&>(object);
        actor.set_owner(owner);
        if (initialise) initialise(actor);
    }));
}

Object* Level::sheaf_context_outer() const {
    return world_.get();
}

}  // namespace sheaf
