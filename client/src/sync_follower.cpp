#include "sync_follower.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/core/world/engine.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::detail {

SyncFollower::SyncFollower(GameInstance& game, Proxy& proxy, const std::vector<LevelDescription>& made_levels)
    : game_(game), proxy_(proxy), made_levels_(made_levels), tables_(game.engine()) {}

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
    if (world_ == sync.level.guids) return {};

    const Result<LevelDescription> level = find_level(sync.level);
    if (!level) return Error{level.error()};
    proxy_.expect_world(sync.level.guids);
    game_.engine().open_level(*level);
    proxy_.enter_world();
    world_ = sync.level.guids;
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
    const auto made = std::ranges::find(made_levels_, wanted.name, &LevelDescription::name);
    Result<LevelDescription> level =
        made != made_levels_.end() ? *made : load_level_by_name(game_.engine(), wanted.name);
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
