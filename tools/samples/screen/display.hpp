#pragma once

#include "screen/painter.hpp"

#include <sheaf/core/base/time.hpp>

#include <functional>
#include <set>
#include <vector>

namespace screen {

/// The keys and the mouse in one frame.
struct Input {
    std::set<SDL_Scancode> held;
    std::vector<SDL_Scancode> pressed;  ///< Since the last frame.
    Vec2 pointer{picture_size.x / 2, 0};
    bool is_button_held = false;
    bool has_clicked = false;  ///< Since the last frame.

    /// -1, 0 or 1.
    [[nodiscard]] float axis(SDL_Scancode negative, SDL_Scancode positive) const {
        return static_cast<float>(held.contains(positive)) - static_cast<float>(held.contains(negative));
    }
};

/// A program's one window: keys and the mouse in, pictures out.
class Display {
public:
    /// Throws `std::runtime_error` if there is no display.
    explicit Display(const char* title);

    /// Call it once a frame.
    const Input& read_input();
    void show(const Picture& picture);
    /// Whether the player has closed it or pressed Esc.
    [[nodiscard]] bool is_closed() const { return is_closed_; }
    /// Of the frame that was last shown. Only a software renderer is sure to keep that.
    [[nodiscard]] Colour colour_at(Vec2 pixel) const;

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
    Input input_;
    bool is_closed_ = false;
};

/// Calls `show_frame` with the time since the last call, until it returns false or the program is asked to stop.
void run_frames(const std::function<bool(sheaf::Seconds)>& show_frame);

}  // namespace screen
