#pragma once

#include "game/session.hpp"
#include "window/painter.hpp"

#include <set>

namespace arena::play {

/// The one window: keys and the mouse in, pictures out.
class Window {
public:
    /// Throws `std::runtime_error` if there is no display.
    Window();

    /// Shows the session's next frame. False once the player has closed the window, or the session is over.
    bool show_frame(Session& session, sheaf::Seconds delta);
    /// Of the frame that was last shown. Only a software renderer is sure to keep that.
    Colour colour_at(Vec2 pixel) const;

private:
    struct Libraries {
        Libraries();
        Libraries(const Libraries&) = delete;
        Libraries& operator=(const Libraries&) = delete;
        ~Libraries();
    };

    void handle(const SDL_Event& event);
    void press(SDL_Scancode key);

    Libraries libraries_;
    Owned<SDL_Window> window_;
    Owned<SDL_Renderer> renderer_;
    Painter painter_;
    Controls controls_;
    std::set<SDL_Scancode> held_keys_;
    bool is_closed_ = false;
};

}  // namespace arena::play
