#pragma once

#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/replication/detail/authority.hpp>
#include <sheaf/host/control_message.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// Counts the changes to each thing that clients must follow. Zero means that a client has none of it yet.
struct SyncStamp {
    std::uint32_t world = 0;  ///< As `Authority::world_number`.
    std::uint64_t features = 0;
    std::uint64_t classes = 0;

    bool operator==(const SyncStamp&) const = default;
};

/// What clients must have loaded: the level, the features and the classes.
class SyncSource {
public:
    SyncSource(GameInstance& game, Authority& authority);
    SyncSource(const SyncSource&) = delete;
    SyncSource& operator=(const SyncSource&) = delete;
    ~SyncSource() = default;

    const SyncStamp& stamp() const { return stamp_; }
    /// What takes a client from `known` to `stamp`, but into `world`, which may be an earlier one.
    Sync make_sync(std::uint32_t number, const SyncStamp& known, std::uint32_t world);
    bool has_past_worlds() const { return !past_worlds_.empty(); }
    /// No client will need those any more.
    void forget_worlds_before(std::uint32_t world);

private:
    struct PastWorld {
        SyncedLevel level;
        std::vector<SyncedFeature> features;
    };

    SyncedLevel current_level();
    std::vector<SyncedFeature> list_features() const;

    GameInstance& game_;
    Authority& authority_;
    SyncStamp stamp_{1, 1, 1};
    std::map<std::uint32_t, PastWorld> past_worlds_;
    // Worked out when a client first needs them.
    std::optional<std::vector<SyncedFeature>> features_;
    std::optional<Schema> schema_;
    std::vector<ScopedSubscription> subscriptions_;
};

}  // namespace sheaf::detail
