#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/gameplay/game_state.hpp>
#include <sheaf/core/gameplay/pawn.hpp>
#include <sheaf/core/object/class_name.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <cstdint>
#include <map>
#include <vector>

namespace sheaf {

/// The rules of a match. It exists only on the authority; place one in the level. It spawns the game state, and gives
/// each player a controller, a player state and a pawn, which are destroyed when the player logs out.
class SHEAF_CORE_API GameMode : public ModularActor {
    SHEAF_CLASS(GameMode, ModularActor);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    GameMode();
    ~GameMode() override;

    // Set these in a constructor, as in `pawn_class.set<Tank>()`, or in the level file. An empty one spawns nothing,
    // but every player gets at least a plain controller.
    SubclassOf<GameState> game_state_class{"GameState"};
    SubclassOf<PlayerController> controller_class{"PlayerController"};
    SubclassOf<PlayerState> player_state_class{"PlayerState"};
    SubclassOf<Pawn> pawn_class{"Pawn"};

    /// Set from `on_begin_play` on. Null if it is not a `T`.
    template <class T = GameState>
    T* game_state() const {
        return cast<T>(sheaf_game_state_.get());
    }
    /// In order of joining.
    std::vector<PlayerController*> controllers() const;
    /// Null if that player has none.
    PlayerController* controller_of(const Connection& connection) const;

    /// Destroys the player's pawn, if any, and gives them a new one. Null if there is no `pawn_class`. In `on_login`, a
    /// pawn that has survived the travel takes the place of the new one.
    Pawn* restart_player(PlayerController& controller);

protected:
    /// Set `request.refusal` to turn the player away.
    virtual void on_login_request(LoginRequest& /*request*/) {}
    /// A player has joined, or has arrived by travel. An override must call this version to have a pawn spawned.
    virtual void on_login(PlayerController& controller) { restart_player(controller); }
    /// The player is leaving the match, and their actors are destroyed afterwards. Travel does not call this.
    virtual void on_logout(PlayerController& /*controller*/) {}
    /// Runs before a new pawn begins play, and as a surviving one arrives: place it here. It starts out at the game
    /// mode's location and rotation.
    virtual void prepare_pawn(Pawn& /*pawn*/, PlayerController& /*controller*/) {}

private:
    void sheaf_life_begins() override;
    void sheaf_admit_players();
    void sheaf_log_in(Connection& connection);
    void sheaf_log_out(Connection& connection);

    Ref<GameState> sheaf_game_state_;
    Ref<Pawn> sheaf_arriving_pawn_;
    std::map<std::uint32_t, Ref<PlayerController>> sheaf_controllers_;  ///< By connection id.
};

/// A component of a game mode. It gets the mode's events after the mode does.
class SHEAF_CORE_API GameModeComponent : public Component {
    SHEAF_CLASS(GameModeComponent, Component);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// Null if it is not a `T`.
    template <class T = GameMode>
    T* game_mode() const {
        return cast<T>(outer());
    }

protected:
    virtual void on_login_request(LoginRequest& /*request*/) {}
    virtual void on_login(PlayerController& /*controller*/) {}
    virtual void on_logout(PlayerController& /*controller*/) {}

private:
    friend class GameMode;
};

}  // namespace sheaf
