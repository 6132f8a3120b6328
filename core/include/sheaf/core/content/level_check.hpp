#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>
#include <sheaf/core/world/world.hpp>

#include <string>
#include <vector>

namespace sheaf {

/// What level checks found.
struct SHEAF_CORE_API LevelReport {
    struct Finding {
        std::string actor;  ///< Empty if it concerns the whole level.
        std::string message;
        bool is_error = true;
    };
    std::vector<Finding> findings;

    /// An error fails the check; a warning is only printed. Given an actor, the message cites that actor's line.
    void error(const Actor& actor, const std::string& message) { add({actor.name(), message, true}); }
    void error(const std::string& message) { add({{}, message, true}); }
    void warn(const Actor& actor, const std::string& message) { add({actor.name(), message, false}); }
    void warn(const std::string& message) { add({{}, message, false}); }

private:
    void add(Finding finding);
};

/// An editor subsystem that `sheaf-check` runs on each level.
class SHEAF_CORE_API LevelCheck : public EditorSubsystem {
    SHEAF_CLASS(LevelCheck, EditorSubsystem);

public:
    /// Runs every check that the engine's editor has. Call it between ticks.
    /// Throws `std::logic_error` unless `EngineOptions::is_editor`.
    static LevelReport run_all(Engine& engine, const LevelDescription& level);

protected:
    /// Override this to inspect a level. The actors hold the file's values, but there is no game and none begins play.
    virtual void check(const World& world, LevelReport& report) = 0;
};

}  // namespace sheaf
