#pragma once

#include "game/stage.hpp"

/// What the server's game does to several actors at once.
namespace sim::actions {

/// Makes a change that every client who sees the piece can tell, at times with a large value. Returns its actor.
Id change_surely(Stage& stage, Piece& piece);
/// Changes a few actors, or a crowd, and sends them together.
void send_together(Stage& stage);

/// A subobject of an actor or, in some games, of a world or game-instance subsystem.
Piece* any_movable(Stage& stage);
/// Moves it, with all inside it, to wherever it may live, and at times on from there.
void move_part(Stage& stage, Piece& part);

}  // namespace sim::actions
