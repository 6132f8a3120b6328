#include "screen/display.hpp"

#include <sheaf/os/os.hpp>

#include <chrono>
#include <string_view>
#include <thread>
#include <utility>

namespace screen {
namespace {

constexpr auto window_width = static_cast<int>(picture_size.x);
constexpr auto window_height = static_cast<int>(picture_size.y);

/// For a display that does not set the pace itself.
constexpr sheaf::Seconds shortest_frame{1.0 / 240};

}  // namespace

Display::Libraries::Libraries() {
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    if (SDL_Init(SDL_INIT_VIDEO) != 0 || TTF_Init() != 0) throw_sdl_error("open a window");
    // Without a display SDL falls back on a window that nobody can see.
    if (SDL_GetHint(SDL_HINT_VIDEODRIVER) == nullptr && SDL_GetCurrentVideoDriver() == std::string_view("offscreen"))
        throw std::runtime_error("cannot open a window: there is no display");
}

Display::Libraries::~Libraries() {
    TTF_Quit();
    SDL_Quit();
}

Display::Display(const char* title)
    : window_(own(SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, window_width, window_height,
                                   SDL_WINDOW_RESIZABLE),
                  SDL_DestroyWindow, "open a window")),
      renderer_(own(SDL_CreateRenderer(window_.get(), -1, SDL_RENDERER_PRESENTVSYNC), SDL_DestroyRenderer,
                    "draw in the window")),
      painter_(*renderer_) {
    SDL_RenderSetLogicalSize(renderer_.get(), window_width, window_height);
}

const Input& Display::read_input() {
    input_.pressed.clear();
    input_.has_clicked = false;
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) handle(event);
    return input_;
}

void Display::show(const Picture& picture) {
    painter_.paint(picture);
    SDL_RenderPresent(renderer_.get());
}

void Display::handle(const SDL_Event& event) {
    switch (event.type) {
        case SDL_QUIT: is_closed_ = true; break;
        case SDL_KEYDOWN: press(event.key.keysym.scancode); break;
        case SDL_KEYUP: input_.held.erase(event.key.keysym.scancode); break;
        case SDL_MOUSEMOTION: input_.pointer = {event.motion.x, event.motion.y}; break;
        case SDL_MOUSEBUTTONDOWN:
        case SDL_MOUSEBUTTONUP:
            if (event.button.button != SDL_BUTTON_LEFT) break;
            input_.is_button_held = event.type == SDL_MOUSEBUTTONDOWN;
            if (input_.is_button_held) input_.has_clicked = true;
            break;
        default: break;
    }
}

void Display::press(SDL_Scancode key) {
    // A key that is held down repeats.
    if (!input_.held.insert(key).second) return;
    if (key == SDL_SCANCODE_ESCAPE) is_closed_ = true;
    input_.pressed.push_back(key);
}

Colour Display::colour_at(Vec2 pixel) const {
    const SDL_Rect area{static_cast<int>(pixel.x), static_cast<int>(pixel.y), 1, 1};
    Colour colour;
    if (SDL_RenderReadPixels(renderer_.get(), &area, SDL_PIXELFORMAT_RGBA32, &colour, sizeof colour) != 0)
        throw_sdl_error("read the window");
    return colour;
}

void run_frames(const std::function<bool(sheaf::Seconds)>& show_frame) {
    using Clock = std::chrono::steady_clock;
    Clock::time_point last = Clock::now();
    for (bool goes_on = true; goes_on && !sheaf::os::stop_requested();) {
        std::this_thread::sleep_until(last + shortest_frame);
        const Clock::time_point now = Clock::now();
        goes_on = show_frame(now - std::exchange(last, now));
    }
}

}  // namespace screen
