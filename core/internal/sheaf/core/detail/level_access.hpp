#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/world/level.hpp>
#include <sheaf/core/world/world.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// Throws `std::invalid_argument` unless the engine can build the level.
SHEAF_CORE_API void check_level(const Engine& engine, const LevelDescription& level);

/// How the engine, clients and replays build and end a world's levels.
struct SHEAF_CORE_API LevelAccess {
    /// These two create the level and its placed actors. None of them replicates or begins play.
    static void build_main(World& world, const LevelDescription& description);
    /// `options` must have a name.
    static Level& build_added(World& world, const LevelDescription& description, const LevelOptions& options);
    /// An empty level that the world does not list, for the actors that survive it.
    static Level& build_limbo(World& world);
    /// Clients load the same file, so the values that the placed actors have now need not be sent.
    static void replicate(Level& level);
    /// Begins play in an added level. Until its world has begun, it does nothing.
    static void start_added(Level& level);
    static void remove_added(Level& level, EndPlayReason reason);

    static void set_world(Level& level, World& world) { level.world_ = world; }
    static void set_time(World& world, Seconds time);
    static bool is_listed(const Level& level);
    /// What it was built from. See `Level::source_`.
    static const LevelDescription& source(const Level& level) { return level.source_; }

    /// The names of the placed actors that have been destroyed, or have left it.
    static std::vector<std::string> missing_actors(const Level& level);
    static void forget_placed(Level& level, const std::string& name) { level.placed_[name] = nullptr; }

private:
    static Level& build(World& world, const LevelDescription& description, const std::string& name);
    static void place_actors(Level& level, const LevelDescription& description);
};

}  // namespace sheaf::detail
