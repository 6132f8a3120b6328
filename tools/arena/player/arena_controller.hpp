#pragma once

#include "props/door.hpp"

namespace arena {

/// All that a player can ask of the server. Make these calls with `call<&ArenaController::steer>(...)`.
class ArenaController : public sheaf::PlayerController {
    SHEAF_CLASS(ArenaController, sheaf::PlayerController);

public:
    /// Unreliable, since the next tick's input replaces it. `direction` is at most 1 long.
    void steer(sheaf::Vec2 direction, float yaw, bool firing);
    /// Reliable. Does nothing unless the pawn is within the door's reach.
    void open_door(const sheaf::Ref<Door>& door);

private:
    static void describe(sheaf::ClassBuilder<Self>& type);

    void on_player_received() override;
    bool is_honest_input(sheaf::Vec2 direction, float yaw, bool firing) const;
};

}  // namespace arena
