#pragma once

#include <sheaf/core/detail/object_state.hpp>
#include <sheaf/core/object/class.hpp>

namespace sheaf {
class Actor;
class Connection;
}  // namespace sheaf

namespace sheaf::detail {

// Which objects a save brings back, and inside what.

/// Whether an object of that class and origin, with no stable name, is made again inside an outer that comes back.
bool is_made_again(const Class& type, Origin origin);

/// The object in whose record this one's stands: its outer, a level's world, or the connection of a player's actor.
/// Null if it cannot come back where it is.
Object* saved_outer_of(const Object& object);

/// Whether it and all its outers can come back where they are.
bool can_come_back(const Object& object);

/// The player with whom the actor is saved, or null.
Connection* keeper_of(const Actor& actor);

/// Whether it is a controller, a player state or a pawn, which the game mode gives to a player.
bool is_made_by_game_mode(const Class& type);

/// Warns if the object's saved members are lost only because its class, or an outer's, is not `saved()`.
void warn_of_lost_members(const Object& object);

}  // namespace sheaf::detail
