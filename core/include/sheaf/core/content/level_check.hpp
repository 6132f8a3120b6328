#pragma once

#include <sheaf/core/subsystem/lifetimes.hpp>
#include <sheaf/core/world/world.hpp>

#include <string>
#include <vector>

namespace sheaf {

/// What level checks found.
struct LevelReport {
    struct Finding {
        std::string actor;  ///< Empty if it concerns the whole level.
        std::string message;
        bool is_error = true;
    };
    std::vector<Finding> findings;

    /// An error fails the level; a warning is only shown. With an actor, either is shown at that actor's line.
    void error(const Actor& actor, const std::string& message) { findings.push_back({actor.name(), message, true}); }
    void error(const std::string& message) { findings.push_back({{}, message, true}); }
    void warn(const Actor& actor, const std::string& message) { findings.push_back({actor.name(), message, false}); }
    void warn(const std::string& message) { findings.push_back({{}, message, false}); }
};

/// An editor subsystem that `sheaf-check` asks about each level.
class LevelCheck : public EditorSubsystem {
    SHEAF_CLASS(LevelCheck, EditorSubsystem);

public:
    /// Runs every check that the engine's editor has. Call it between ticks.
    /// Throws `std::logic_error` unless `EngineOptions::is_editor`.
    static LevelReport run_all(Engine& engine, const LevelDescription& level);

protected:
    /// The world's actors hold the file's values, but it is part of no game and nothing in it begins play.
    virtual void check(const World& world, LevelReport& report) = 0;
};

}  // namespace sheaf
