#pragma once

#include "screen/display.hpp"

#include <sheaf/client/client.hpp>

namespace derby {

class Window : public screen::Display {
public:
    Window() : Display("Sheaf derby") {}

    /// Reads the keys, ticks the client, and draws. False once the player has closed the window, or the match is over.
    bool show_frame(sheaf::Client& client, sheaf::Seconds delta);
};

}  // namespace derby
