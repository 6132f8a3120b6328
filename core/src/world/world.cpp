#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/world/world.hpp>

#include <algorithm>

namespace sheaf {
namespace {

void clear_dirty_bits(Object& object) {
    detail::NetView(object).take_dirty_bits();
    detail::for_each_inner(object, clear_dirty_bits);
}

}  // namespace

Actor* Level::find_placed(std::string_view name) const {
    const auto entry = placed_.find(name);
    return entry == placed_.end() ? nullptr : entry->second.get();
}

Object* Level::sheaf_context_outer() const {
    return world_.get();
}

Seconds World::time() const {
    return engine().time() - opened_at_;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the world, through its level
Actor& World::spawn(const Class& type, Actor* owner, const std::function<void(Actor&)>& initialise) {
    if (!type.derives_from<Actor>()) detail::raise("{} is not an actor, so it cannot be spawned", type.class_name());
    auto& actor = static_cast<Actor&>(detail::Lifecycle::create(type, level()));
    detail::Lifecycle::finish_spawning(actor, [&] {
        actor.set_owner(owner);
        if (initialise) initialise(actor);
    });
    return actor;
}

void World::send_together(const std::vector<const Object*>& objects) const {
    const auto is_foreign = [this](const Object* each) { return each == nullptr || &each->engine() != &engine(); };
    if (std::ranges::any_of(objects, is_foreign))
        detail::raise("send_together was given null, or an object of another engine");
    if (detail::NetDriver* driver = detail::driver_of(*this)) driver->send_together(objects);
}

void World::populate(const LevelDescription& description) {
    using detail::Lifecycle;
    opened_at_ = engine().time();
    Package& package = engine().parts().classes.add(description.package, {});
    level_ = static_cast<Level&>(Lifecycle::create(engine().class_of<Level>(), package, description.name));
    level_->world_ = this;
    level_->checksum_ = description.checksum;

    for (const LevelDescription::Placement& placement : description.actors) {
        const Class& type = *engine().find_class(placement.class_name);
        if (!type.can_exist_here()) continue;
        level_->placed_[placement.name] = static_cast<Actor&>(Lifecycle::create(type, *level_, placement.name));
    }
    clear_dirty_bits(*level_);
    for (const LevelDescription::Placement& placement : description.actors) {
        Actor* actor = level_->find_placed(placement.name);
        if (actor != nullptr && placement.configure) placement.configure(*actor);
    }
    // Replicate only now. Clients load the same file, so its values are the baseline and need not be sent.
    detail::for_each_inner(*level_, Lifecycle::replicate);
}

void World::sheaf_life_ends(EndPlayReason reason) {
    if (!level_) return;
    detail::Lifecycle::mark_pending_destroy(*level_, reason);
    detail::Lifecycle::stop(*level_, reason);
}

}  // namespace sheaf
