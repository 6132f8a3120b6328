#include "base/raise.hpp"
#include "save/save_session.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace sheaf::detail {
namespace {

void clear_dirty_bits(Object& object) {
    NetView(object).take_dirty_bits();
    for_each_inner(object, clear_dirty_bits);
}

}  // namespace

void check_level(const Engine& engine, const LevelDescription& level) {
    const auto check_name = [&](std::string_view name) {
        if (name.empty() || name.size() > max_name_bytes || name.find('/') != std::string_view::npos) {
            raise("level {}: \"{}\" cannot be a name, which has 1 to {} bytes and no slash", level.name, name,
                  max_name_bytes);
        }
    };
    check_name(level.name);
    check_name(level.package);
    if (const Class* twin = engine.find_class(level.name); twin != nullptr && twin->outer()->name() == level.package)
        raise("level {}: a class of {} has that name, and so the same path", level.name, level.package);
    std::set<std::string_view> names;
    for (const LevelDescription::Placement& placement : level.actors) {
        check_name(placement.name);
        if (!names.insert(placement.name).second) {
            raise("level {}: two actors are named {}", level.name, placement.name);
        }
        const Class* type = engine.find_class(placement.class_name);
        if (type == nullptr || type->is_abstract() || !type->derives_from<Actor>()) {
            raise("level {}: {}, the class of {}, is not a concrete actor class of a loaded module", level.name,
                  placement.class_name, placement.name);
        }
    }
}

Level& LevelAccess::build(World& world, const LevelDescription& description, const std::string& name) {
    Engine& engine = world.engine();
    Package& package = engine.parts().classes.add(description.package, {});
    auto& level = static_cast<Level&>(Lifecycle::create(engine.class_of<Level>(), package, name));
    level.world_ = world;
    level.checksum_ = description.checksum;
    level.source_ = {.name = description.name,
                     .package = description.package,
                     .checksum = description.checksum,
                     .file = description.file};
    if (description.file.empty() &&
        std::ranges::count(engine.options().levels, description.name, &LevelDescription::name) == 0)
        level.source_ = description;
    return level;
}

void LevelAccess::place_actors(Level& level, const LevelDescription& description) {
    for (const LevelDescription::Placement& placement : description.actors) {
        const Class& type = *level.engine().find_class(placement.class_name);
        if (type.can_exist_here())
            level.placed_[placement.name] = static_cast<Actor&>(Lifecycle::create(type, level, placement.name));
    }
    clear_dirty_bits(level);
    for (const LevelDescription::Placement& placement : description.actors) {
        Actor* actor = level.find_placed(placement.name);
        if (actor != nullptr && placement.configure) placement.configure(*actor);
    }
}

void LevelAccess::build_main(World& world, const LevelDescription& description) {
    world.opened_at_ = world.engine().time();
    world.level_ = build(world, description, description.name);
    place_actors(world.level(), description);
}

Level& LevelAccess::build_added(World& world, const LevelDescription& description, const LevelOptions& options) {
    const Engine& engine = world.engine();
    check_level(engine, description);
    check_level(engine, {.name = options.name, .package = description.package});
    // A client may still have a level whose name the server has given to another.
    if (world.has_authority() && world.find_level(options.name) != nullptr)
        raise("the world already has a level named {}", options.name);
    // For the same reason it gets room for twice as many.
    if (world.added_.size() >= (world.has_authority() ? 1 : 2) * max_added_levels)
        raise("cannot add the level {}: a world has at most {} added levels", options.name, max_added_levels);
    Level& level = build(world, description, options.name);
    level.is_added_ = true;
    level.group_ = options.group;
    world.added_.emplace_back(level);
    try {
        const CallbackScope scope(level);
        place_actors(level, description);
    } catch (...) {
        remove_added(level, EndPlayReason::destroyed);
        throw;
    }
    if (SaveSession* saves = engine.parts().saves) saves->table.ensure(level);
    return level;
}

Level& LevelAccess::build_limbo(World& world) {
    Level& limbo = build(world, {.package = world.engine().outer()->name()}, "travelling");
    limbo.is_added_ = true;
    return limbo;
}

void LevelAccess::replicate(Level& level) {
    if (NetDriver* driver = driver_of(level); driver != nullptr && level.is_added()) driver->level_added(level);
    for_each_inner(level, Lifecycle::replicate);
}

void LevelAccess::start_added(Level& level) {
    World& world = *level.world_;
    if (!NetView(world.level()).has_started() || Lifecycle::stage(level) != LifeStage::created) return;
    // What its actors spawn now, they spawn again when a save brings the level back.
    const OriginScope opening(level.engine(), Origin::opening);
    Lifecycle::start(level);
    if (!level.is_destroying())
        run_callback(level, "a handler of its addition", [&] { world.level_added.emit(level); });
}

void LevelAccess::remove_added(Level& level, EndPlayReason reason) {
    if (level.is_destroying() || std::exchange(level.is_leaving_, true)) return;
    World& world = *level.world_;
    // A handler may still move actors out of it.
    if (NetView(level).has_started())
        run_callback(level, "a handler of its removal", [&] { world.level_removing.emit(level); });
    std::erase(world.added_, &level);
    Lifecycle::mark_pending_destroy(level, reason);
}

void LevelAccess::set_time(World& world, Seconds time) {
    world.opened_at_ = world.engine().time() - time;
}

bool LevelAccess::is_listed(const Level& level) {
    return level.world_ && (!level.is_added_ || std::find(level.world_->added_.begin(), level.world_->added_.end(),
                                                          &level) != level.world_->added_.end());
}

std::vector<std::string> LevelAccess::missing_actors(const Level& level) {
    std::vector<std::string> names;
    for (const auto& [name, actor] : level.placed_) {
        if (!actor || actor->is_destroying()) names.push_back(name);
    }
    return names;
}

}  // namespace sheaf::detail
