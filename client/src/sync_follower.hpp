#pragma once

#include "table_follower.hpp"

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/host/control_message.hpp>
#include <sheaf/replication/detail/proxy.hpp>

#include <optional>
#include <vector>

namespace sheaf::detail {

/// Loads the features and the levels that the server's syncs name. It never uses a name from the server as a path.
class SyncFollower {
public:
    SyncFollower(GameInstance& game, Proxy& proxy);

    /// An error names the feature, the class, the table or the level that is missing here or differs.
    Result<void> follow(const Sync& sync);
    bool has_world() const { return world_.has_value(); }
    /// A reload has ended it.
    void forget_world() { world_.reset(); }

private:
    /// An inactive feature that fails to load is no error. `load_failure` then gets a note for a later error.
    Result<void> load_features(const std::vector<SyncedFeature>& features, std::string& load_failure) const;
    Result<void> activate_features(const std::vector<SyncedFeature>& features) const;
    Result<LevelDescription> find_level(const SyncedLevel& wanted) const;
    [[nodiscard]] Result<void> follow_main_level(const SyncedLevel& wanted);
    [[nodiscard]] Result<void> follow_added_levels(const AddedLevels& wanted);

    GameInstance& game_;
    Proxy& proxy_;

    TableFollower tables_;
    std::optional<WorldGuids> world_;
};

}  // namespace sheaf::detail
