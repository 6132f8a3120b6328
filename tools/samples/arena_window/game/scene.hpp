#pragma once

#include "game/picture.hpp"
#include "player/arena_pawn.hpp"

#include <string_view>

namespace arena::play {

/// Looks straight down.
struct Camera {
    static constexpr float pixels_per_metre = 20;

    Vec2 target{0};                     ///< In metres.
    Vec2 centre = picture_size / 2.0F;  ///< Where in the picture that is.

    Vec2 to_pixels(Vec2 spot) const { return centre + (spot - target) * Vec2(1, -1) * pixels_per_metre; }
    Vec2 to_metres(Vec2 pixel) const { return target + (pixel - centre) * Vec2(1, -1) / pixels_per_metre; }
};

Colour colour_of_team(std::string_view team);

/// The ground and all on it. It leaves out the projectiles of `hidden_shooter`, which may be null.
void draw_scene(Picture& picture, const Camera& camera, const sheaf::World& world, const ArenaPawn* hidden_shooter);
void draw_shot(Picture& picture, const Camera& camera, Vec2 position, Vec2 velocity);
/// A ring where the newest update has each pawn.
void draw_exact_locations(Picture& picture, const Camera& camera, const sheaf::World& world);

}  // namespace arena::play
