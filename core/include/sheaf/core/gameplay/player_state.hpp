#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/gameplay/modular_actor.hpp>

#include <cstdint>
#include <string>

namespace sheaf {

/// The state of one player that is replicated to every player. Its owner is that player's controller.
class SHEAF_CORE_API PlayerState : public ModularActor {
    SHEAF_CLASS(PlayerState, ModularActor);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    Replicated<std::string> player_name;
    Replicated<std::uint32_t> player_id = 0;  ///< The id of the player's connection.
};

/// A component of a player state.
class SHEAF_CORE_API PlayerStateComponent : public Component {
    SHEAF_CLASS(PlayerStateComponent, Component);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// Null if it is not a `T`.
    template <class T = PlayerState>
    T* player_state() const {
        return cast<T>(outer());
    }
};

}  // namespace sheaf
