#pragma once

#include "game/session.hpp"
#include "screen/display.hpp"

namespace arena::play {

/// Turns keys and the mouse into the arena's controls.
class Window : public Display {
public:
    Window() : Display("Sheaf arena") {}

    /// Shows the session's next frame. False once the player has closed the window, or the session is over.
    bool show_frame(Session& session, sheaf::Seconds delta);
};

}  // namespace arena::play
