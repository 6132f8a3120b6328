#pragma once

#include "props/door.hpp"

namespace arena {

/// What a player can ask of the server beside their pawn's input. Ask with `call<&ArenaController::open_door>(...)`.
class ArenaController : public sheaf::PlayerController {
    SHEAF_CLASS(ArenaController, sheaf::PlayerController);

public:
    /// Reliable. Does nothing unless the pawn is within the door's reach.
    void open_door(const sheaf::Ref<Door>& door);

private:
    static void describe(sheaf::ClassBuilder<Self>& type);

    void on_player_received() override;
};

}  // namespace arena
