#include "sync_follower.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/world.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace sheaf::detail {

SyncFollower::SyncFollower(GameInstance& game, Proxy& proxy) : game_(game), proxy_(proxy), tables_(game.engine()) {}

Result<void> SyncFollower::follow(const Sync& sync) {
    std::string load_failure;
    if (Result<void> loaded = load_features(sync.features, load_failure); !loaded) return loaded;
    if (sync.schema) {
        if (const auto found = find_schema_difference(*sync.schema, game_.engine()))
            return Error{*found + load_failure};
    } else if (!has_world()) {
        return Error{"the server did not describe its classes"};
    }
    if (const Result<void> agreed = tables_.follow(sync.tables); !agreed) return Error{agreed.error() + load_failure};
    if (Result<void> activated = activate_features(sync.features); !activated) return activated;
    if (Result<void> opened = follow_main_level(sync.level); !opened) return opened;
    return follow_added_levels(sync.added_levels);
}

Result<void> SyncFollower::follow_main_level(const SyncedLevel& wanted) {
    if (world_ == wanted.guids) return {};
    const Result<LevelDescription> level = find_level(wanted);
    if (!level) return Error{level.error()};
    proxy_.expect_world(wanted.guids);
    game_.engine().open_level(*level);
    proxy_.enter_world();
    world_ = wanted.guids;
    return {};
}

Result<void> SyncFollower::follow_added_levels(const AddedLevels& wanted) {
    std::set<NetGuid> missing;
    for (const AddedLevel& each : wanted.loaded) missing.insert(each.guid);
    for (Level* level : game_.current_world()->levels()) {
        if (level->is_added() && missing.erase(level->net_guid()) == 0)
            proxy_.remove_level(*level, std::ranges::count(wanted.removed, level->net_guid()) > 0);
    }
    Lifecycle::free_pending_destroy(game_.engine());
    proxy_.forget_levels(wanted.removed);
    for (const AddedLevel& each : wanted.loaded) {
        if (missing.erase(each.guid) == 0) continue;
        const Result<LevelDescription> level = find_level({each.source, each.package, each.checksum});
        if (!level) return Error{level.error()};
        if (const Result<void> added = proxy_.add_level(each, *level); !added)
            return Error{fmt::format("the client cannot add the level {}: {}", each.name, added.error())};
    }
    proxy_.enter_world();
    return {};
}

Result<void> SyncFollower::load_features(const std::vector<SyncedFeature>& features, std::string& load_failure) const {
    FeatureManager& manager = *game_.subsystem<FeatureManager>();
    for (const SyncedFeature& feature : features) {
        if (const Result<void> loaded = manager.load(feature.name); !loaded) {
            const std::string why =
                fmt::format("the client cannot load the feature {}: {}", feature.name, loaded.error());
            if (feature.active) return Error{why};
            // An inactive feature matters only for its classes and tables, whose own checks fail if any is needed.
            if (load_failure.empty()) load_failure = "; " + why;
        } else if (feature.active && manager.checksum(feature.name) != feature.checksum) {
            return Error{fmt::format("the feature {} differs between the server and the client", feature.name)};
        }
    }
    return {};
}

Result<void> SyncFollower::activate_features(const std::vector<SyncedFeature>& features) const {
    std::vector<std::string> active;
    for (const SyncedFeature& feature : features) {
        if (feature.active) active.push_back(feature.name);
    }
    return FeatureAccess::follow_server(*game_.subsystem<FeatureManager>(), active);
}

Result<LevelDescription> SyncFollower::find_level(const SyncedLevel& wanted) const {
    Result<LevelDescription> level = load_level_by_name(game_.engine(), wanted.name);
    if (!level) return Error{fmt::format("the client cannot load the level {}: {}", wanted.name, level.error())};
    if (level->checksum != wanted.checksum) {
        return Error{fmt::format("the level {} differs between the server and the client", wanted.name)};
    }

    // The two sides may have found the file in different folders. Object paths must agree, so use the server's package.
    const bool is_known_package = wanted.package == level->package || wanted.package == LevelDescription().package ||
                                  game_.engine().find_package(wanted.package) != nullptr;
    if (!is_known_package) {
        return Error{fmt::format("the client lacks the module {} of the level {}", wanted.package, wanted.name)};
    }
    level->package = wanted.package;
    return level;
}

}  // namespace sheaf::detail
