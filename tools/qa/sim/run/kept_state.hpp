#pragma once

#include "game/classes.hpp"
#include "oracle/save_check.hpp"

/// Reads what a save should keep from the server's live objects, as any game could.
namespace sim {

Key key_of(Piece& piece);
/// `root` is an actor, or a world or game-instance subsystem.
KeptActor read_kept_actor(Piece& root);
/// All that is in play.
KeptMatch read_kept_match(const sheaf::GameInstance& game);
/// The player with whom a save keeps the actor, or null.
const sheaf::Connection* keeper_of(const sheaf::Actor& actor);

}  // namespace sim
