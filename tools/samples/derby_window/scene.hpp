#pragma once

#include "motion.hpp"
#include "screen/picture.hpp"

namespace derby {

/// The camera looks straight down on the whole pitch.
Vec2 pixel_of(Vec3 spot);

/// The match, unless `world` is null, and a line of text under it.
screen::Picture draw_scene(const sheaf::World* world, const std::string& status);

}  // namespace derby
