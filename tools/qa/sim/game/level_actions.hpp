#pragma once

#include "game/stage.hpp"

/// What the server's game does with the levels of its world.
namespace sim::actions {

/// The level for a spawn. It draws nothing in a world without added levels.
sheaf::Level& level_for_spawn(Stage& stage);
/// Adds a copy of a level, for one group or for all.
void add_level(Stage& stage);
void remove_level(Stage& stage);
void move_actor(Stage& stage, sheaf::Actor& actor);

}  // namespace sim::actions
