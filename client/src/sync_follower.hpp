#pragma once

#include "table_follower.hpp"

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/host/control_message.hpp>
#include <sheaf/replication/detail/proxy.hpp>

#include <optional>
#include <vector>

namespace sheaf::detail {

/// Loads the features and the level that the server's syncs name. It never uses a name from the server as a path.
class SyncFollower {
public:
    SyncFollower(GameInstance& game, Proxy& proxy, const std::vector<LevelDescription>& made_levels);

    /// An error names the feature, the class, the table or the level that is missing here or differs.
    Result<void> follow(const Sync& sync);
    bool has_world() const { return world_.has_value(); }

private:
    /// An inactive feature that fails to load is no error. `load_failure` then gets a note for a later error.
    Result<void> load_features(const std::vector<SyncedFeature>& features, std::string& load_failure) const;
    Result<void> activate_features(const std::vector<SyncedFeature>& features) const;
    Result<LevelDescription> find_level(const SyncedLevel& wanted) const;

    GameInstance& game_;
    Proxy& proxy_;
    const std::vector<LevelDescription>& made_levels_;
    TableFollower tables_;
    std::optional<WorldGuids> world_;
};

}  // namespace sheaf::detail
