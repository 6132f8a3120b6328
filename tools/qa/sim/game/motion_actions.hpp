#pragma once

#include "game/stage.hpp"

namespace sim::actions {

/// Spawns, steers, attaches or destroys a glider, or changes what a player predicts.
void change_motion(Stage& stage);

}  // namespace sim::actions
