#pragma once

#include "game/picture.hpp"
#include "player/arena_pawn.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace arena::play {

inline constexpr float overlay_width = 340;

/// One line of the overlay.
struct Row {
    std::string label;
    std::string value{};
    Colour colour = colours::text;
};

// `width` is that of the part of the picture that the overlay leaves free.
/// The teams' and the players' points, the round, and the total that the score subsystem holds.
void draw_scores(Picture& picture, const sheaf::World& world, float width);
void draw_inventory(Picture& picture, const ArenaPawn& pawn, float width);
void draw_notice(Picture& picture, const std::string& notice, float width);
void draw_key_help(Picture& picture, std::string_view keys, float width);

/// The figures, and under them every collection of subsystems, with the objects around it and their GUIDs.
void draw_overlay(Picture& picture, const std::vector<Row>& figures, const sheaf::World& world);

}  // namespace arena::play
