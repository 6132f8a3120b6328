#pragma once

#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/host/control_message.hpp>
#include <sheaf/replication/detail/authority.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// A version number for each thing that clients must load. Zero means that a client has not loaded it yet.
struct SyncStamp {
    std::uint32_t world = 0;  ///< The worlds of a match count from 1.
    std::uint64_t features = 0;
    std::uint64_t classes = 0;  ///< It covers the tables too, since both come and go with their modules.
    std::uint32_t epoch = 0;    ///< Counts the reloads, and so starts at zero.

    bool operator==(const SyncStamp&) const = default;
};

/// Tracks what clients must have loaded (level, features, classes and tables), and builds `Sync` messages.
class SyncSource {
public:
    SyncSource(GameInstance& game, Authority& authority);
    SyncSource(const SyncSource&) = delete;
    SyncSource& operator=(const SyncSource&) = delete;

    const SyncStamp& stamp() const { return stamp_; }
    /// Brings a client from `known` to the current features and classes, and into `world`. That may be a past world,
    /// if the client is still owed calls there.
    Sync make_sync(std::uint32_t number, const SyncStamp& known, std::uint32_t world);
    void on_reloaded(const ModuleDefinition& module, bool has_new_code);
    /// A module that was unloaded, and has been loaded again from a rebuilt file. Clients never unload a module, so
    /// only a reload gives them the new build. Until then, or the next call, syncs leave its classes and tables out.
    std::optional<ModuleDefinition> take_rebuilt_module();
    /// Whether the game has begun to use such a module. A client could then read neither the features nor the channels.
    [[nodiscard]] bool uses_rebuilt_module() const;

    bool has_past_worlds() const { return !past_worlds_.empty(); }
    /// Call it once every client has loaded `world` or a later one.
    void forget_worlds_before(std::uint32_t world);

private:
    struct PastWorld {
        SyncedLevel level;
        std::vector<SyncedFeature> features;
    };

    void on_module_loaded(const std::string& name);
    SyncedLevel current_level();
    std::vector<SyncedFeature> list_features() const;
    std::vector<SyncedTable> list_tables() const;

    GameInstance& game_;
    Authority& authority_;
    SyncStamp stamp_{1, 1, 1};
    std::map<std::uint32_t, PastWorld> past_worlds_;
    std::vector<ReloadedModule> reloaded_;
    std::map<std::string, std::uint64_t> builds_;  ///< Of each module that has been loaded, the last.
    std::map<std::string, bool> rebuilt_;          ///< True once `take_rebuilt_module` has given it.
    std::vector<std::string> active_before_rebuilt_;
    // Cached when a client first needs them.
    std::optional<std::vector<SyncedFeature>> features_;
    std::optional<Schema> schema_;
    std::vector<ScopedSubscription> subscriptions_;
};

}  // namespace sheaf::detail
