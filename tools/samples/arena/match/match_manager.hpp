#pragma once

#include <sheaf/sheaf.hpp>

namespace arena {

/// The family of the match's subsystems.
class MatchSubsystem : public sheaf::GameSubsystem {
    SHEAF_CLASS(MatchSubsystem, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
};

/// Holds one of each `MatchSubsystem`. The game mode adds it to the game state.
class MatchManager : public sheaf::Manager<MatchSubsystem> {
    SHEAF_CLASS(MatchManager, sheaf::Manager<MatchSubsystem>);

public:
    /// Null on a client until the game state arrives.
    static MatchManager* of(const sheaf::World& world) {
        const auto* state = world.find_actor<sheaf::GameState>();
        return state != nullptr ? state->component<MatchManager>() : nullptr;
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

}  // namespace arena
