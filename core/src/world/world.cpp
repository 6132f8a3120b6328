#include "base/raise.hpp"
#include "save/restorer.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/world/world.hpp>

#include <algorithm>
#include <ranges>
#include <set>
#include <string>

namespace sheaf {
namespace {

std::string unused_level_name(const World& world, const Package* package, const std::string& source_name) {
    std::set<std::string> taken;
    for (const Level* each : world.levels()) taken.insert(each->name());
    // A class has a path in the package too, and so has a level that was removed in this tick.
    if (package != nullptr) detail::for_each_inner(*package, [&](const Object& each) { taken.insert(each.name()); });
    std::string name = source_name;
    for (int copy = 2; taken.contains(name); ++copy) name = source_name + "_" + std::to_string(copy);
    return name;
}

}  // namespace

Seconds World::time() const {
    return engine().time() - opened_at_;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the world, through its level
Actor& World::spawn(const Class& type, Actor* owner, const std::function<void(Actor&)>& initialise) {
    auto* beside = owner != nullptr && !added_.empty() ? cast<Level>(owner->outer()) : nullptr;
    return (beside != nullptr && detail::LevelAccess::is_listed(*beside) ? *beside : level())
        .spawn(type, owner, initialise);
}

std::vector<Level*> World::levels() const {
    std::vector<Level*> all;
    if (level_) all.push_back(level_.get());
    for (const Ref<Level>& each : added_) all.push_back(each.get());
    return all;
}

Level* World::find_level(std::string_view name) const {
    if (level_ && level_->name() == name) return level_.get();
    for (const Ref<Level>& each : added_) {
        if (detail::NetView(*each).stable_name() == name) return each.get();
    }
    return nullptr;
}

Level& World::add_level(std::string_view name_or_file, const LevelOptions& options) {
    const Result<LevelDescription> description = load_level(engine(), name_or_file);
    if (!description) throw std::invalid_argument(description.error());
    return add_level(*description, options);
}

Level& World::add_level(const LevelDescription& description, const LevelOptions& options) {
    using detail::LevelAccess;
    if (!has_authority()) detail::raise<std::logic_error>("only the authority can add a level");
    if (is_destroying())
        detail::raise<std::logic_error>("cannot add the level {} to a world that is closing", description.name);
    const auto is_alike = [&](const Object& each) {
        const auto& restored = static_cast<const Level&>(each);
        return restored.source_name() == description.name && restored.group() == options.group &&
               (options.name.empty() || options.name == restored.name());
    };
    const Package* package = engine().find_package(description.package);
    if (detail::Restorer* restorer = engine().parts().restorer; restorer != nullptr && package != nullptr) {
        if (auto* claimed = cast<Level>(restorer->claim(*package, engine().class_of<Level>(), is_alike))) {
            LevelAccess::start_added(*claimed);
            return *claimed;
        }
    }

    LevelOptions named = options;
    if (named.name.empty()) named.name = unused_level_name(*this, package, description.name);
    Level& added = LevelAccess::build_added(*this, description, named);
    LevelAccess::replicate(added);
    LevelAccess::start_added(added);
    return added;
}

void World::remove_level(Level& level) {
    if (!has_authority()) detail::raise<std::logic_error>("only the authority can remove a level");
    if (!level.is_added() || level.world() != this)
        detail::raise("{} is not an added level of this world", level.path());
    detail::LevelAccess::remove_added(level, EndPlayReason::travel);
}

std::vector<Object*> World::find_actors(const detail::ClassKey& key, bool first_only) const {
    std::vector<Object*> found;
    const auto search = [&](const Level& each) {
        for (Object* inner = detail::Lifecycle::first_inner(each); inner != nullptr;
             inner = detail::Lifecycle::next_sibling(*inner)) {
            if (!inner->type().derives_from(key) || detail::Lifecycle::is_unlisted(*inner)) continue;
            found.push_back(inner);
            if (first_only) break;
        }
    };
    if (level_) search(*level_);
    for (const Ref<Level>& each : added_) search(*each);
    if (!added_.empty())
        std::ranges::sort(found, {}, [](const Object* each) { return detail::Lifecycle::serial(*each); });
    return found;
}

void World::send_together(const std::vector<const Object*>& objects) const {
    const auto is_foreign = [this](const Object* each) { return each == nullptr || &each->engine() != &engine(); };
    if (std::ranges::any_of(objects, is_foreign))
        detail::raise("send_together was given null, or an object of another engine");
    if (detail::NetDriver* driver = detail::driver_of(*this)) driver->send_together(objects);
}

void World::sheaf_life_ends(EndPlayReason reason) {
    const std::vector<Level*> all = levels();
    for (Level* each : all | std::views::reverse) {
        if (each->is_added()) detail::LevelAccess::remove_added(*each, reason);
        detail::Lifecycle::mark_pending_destroy(*each, reason);
    }
    for (Level* each : all | std::views::reverse) detail::Lifecycle::stop(*each, reason);
}

}  // namespace sheaf
