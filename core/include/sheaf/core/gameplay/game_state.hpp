#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/gameplay/modular_actor.hpp>

#include <vector>

namespace sheaf {

class PlayerState;

/// The state of the match that is replicated to every player. The game mode spawns one, unless the level places it.
class SHEAF_CORE_API GameState : public ModularActor {
    SHEAF_CLASS(GameState, ModularActor);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// In order of joining. The cost is linear in the number of actors.
    std::vector<PlayerState*> player_states() const;
};

/// A component of a game state.
class SHEAF_CORE_API GameStateComponent : public Component {
    SHEAF_CLASS(GameStateComponent, Component);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// Null if it is not a `T`.
    template <class T = GameState>
    T* game_state() const {
        return cast<T>(outer());
    }
};

}  // namespace sheaf
