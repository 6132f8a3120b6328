#pragma once

#include "game/picture.hpp"

#include <cstdint>
#include <vector>

namespace arena::play {

enum class Command : std::uint8_t {
    fire,
    open_door,
    toggle_prediction,
    toggle_interpolation,
    toggle_overlay,
    toggle_pause,
    seek_back,
    seek_ahead,
    slower,
    faster,
};

/// What the player does in one frame.
struct Controls {
    Vec2 walk{0};  ///< Each axis is -1, 0 or 1, and y points up.
    Vec2 pointer{picture_size.x / 2, 0};
    bool is_trigger_held = false;
    std::vector<Command> commands{};
};

}  // namespace arena::play
