#include "window/window.hpp"

#include <array>
#include <string_view>
#include <utility>

namespace arena::play {
namespace {

constexpr auto window_width = static_cast<int>(picture_size.x);
constexpr auto window_height = static_cast<int>(picture_size.y);

constexpr std::array key_commands{std::pair{SDL_SCANCODE_E, Command::open_door},
                                  std::pair{SDL_SCANCODE_P, Command::toggle_prediction},
                                  std::pair{SDL_SCANCODE_I, Command::toggle_interpolation},
                                  std::pair{SDL_SCANCODE_TAB, Command::toggle_overlay},
                                  std::pair{SDL_SCANCODE_SPACE, Command::toggle_pause},
                                  std::pair{SDL_SCANCODE_LEFT, Command::seek_back},
                                  std::pair{SDL_SCANCODE_RIGHT, Command::seek_ahead},
                                  std::pair{SDL_SCANCODE_DOWN, Command::slower},
                                  std::pair{SDL_SCANCODE_UP, Command::faster}};

}  // namespace

Window::Libraries::Libraries() {
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    if (SDL_Init(SDL_INIT_VIDEO) != 0 || TTF_Init() != 0) throw_sdl_error("open a window");
    // Without a display SDL falls back on a window that nobody can see.
    if (SDL_GetHint(SDL_HINT_VIDEODRIVER) == nullptr && SDL_GetCurrentVideoDriver() == std::string_view("offscreen"))
        throw std::runtime_error("cannot open a window: there is no display");
}

Window::Libraries::~Libraries() {
    TTF_Quit();
    SDL_Quit();
}

Window::Window()
    : window_(own(SDL_CreateWindow("Sheaf arena", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, window_width,
                                   window_height, SDL_WINDOW_RESIZABLE),
                  SDL_DestroyWindow, "open a window")),
      renderer_(own(SDL_CreateRenderer(window_.get(), -1, SDL_RENDERER_PRESENTVSYNC), SDL_DestroyRenderer,
                    "draw in the window")),
      painter_(*renderer_) {
    SDL_RenderSetLogicalSize(renderer_.get(), window_width, window_height);
}

bool Window::show_frame(Session& session, sheaf::Seconds delta) {
    controls_.commands.clear();
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) handle(event);
    const auto held = [&](SDL_Scancode key) { return held_keys_.contains(key) ? 1 : 0; };
    controls_.walk = {held(SDL_SCANCODE_D) - held(SDL_SCANCODE_A), held(SDL_SCANCODE_W) - held(SDL_SCANCODE_S)};

    painter_.paint(session.frame(controls_, delta));
    SDL_RenderPresent(renderer_.get());
    return !is_closed_ && !session.is_over();
}

void Window::handle(const SDL_Event& event) {
    switch (event.type) {
        case SDL_QUIT: is_closed_ = true; break;
        case SDL_KEYDOWN: press(event.key.keysym.scancode); break;
        case SDL_KEYUP: held_keys_.erase(event.key.keysym.scancode); break;
        case SDL_MOUSEMOTION: controls_.pointer = {event.motion.x, event.motion.y}; break;
        case SDL_MOUSEBUTTONDOWN:
        case SDL_MOUSEBUTTONUP:
            if (event.button.button != SDL_BUTTON_LEFT) break;
            controls_.is_trigger_held = event.type == SDL_MOUSEBUTTONDOWN;
            if (controls_.is_trigger_held) controls_.commands.push_back(Command::fire);
            break;
        default: break;
    }
}

void Window::press(SDL_Scancode key) {
    // A key that is held down repeats.
    if (!held_keys_.insert(key).second) return;
    if (key == SDL_SCANCODE_ESCAPE) is_closed_ = true;
    for (const auto& [bound, command] : key_commands) {
        if (bound == key) controls_.commands.push_back(command);
    }
}

Colour Window::colour_at(Vec2 pixel) const {
    const SDL_Rect area{static_cast<int>(pixel.x), static_cast<int>(pixel.y), 1, 1};
    Colour colour;
    if (SDL_RenderReadPixels(renderer_.get(), &area, SDL_PIXELFORMAT_RGBA32, &colour, sizeof colour) != 0)
        throw_sdl_error("read the window");
    return colour;
}

}  // namespace arena::play
