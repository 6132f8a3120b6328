#pragma once

#include "game/stage.hpp"

/// What the server's game does to objects, and to who sees them.
namespace sim::actions {

void spawn(Stage& stage);
sheaf::Actor& spawn_drone(Stage& stage, int kind);
void destroy(Stage& stage, sheaf::Actor& actor);
void add_part(Stage& stage, sheaf::Actor& actor);
void remove_part(Stage& stage, Piece& part);
void switch_feature(Stage& stage);

void change_owner(Stage& stage, sheaf::Actor& actor);
void change_group(Stage& stage, sheaf::Actor& actor);
void change_relevance(Stage& stage, sheaf::Actor& actor);
void change_visibility(Stage& stage, Piece& part);
/// A controller takes a pawn, gives one up or gets a new one.
void possess(Stage& stage);

}  // namespace sim::actions
