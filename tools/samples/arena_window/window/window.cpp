#include "window/window.hpp"

#include <array>
#include <utility>

namespace arena::play {
namespace {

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

bool Window::show_frame(Session& session, sheaf::Seconds delta) {
    const Input& input = read_input();
    Controls controls{.walk = {input.axis(SDL_SCANCODE_A, SDL_SCANCODE_D), input.axis(SDL_SCANCODE_S, SDL_SCANCODE_W)},
                      .pointer = input.pointer,
                      .is_trigger_held = input.is_button_held};
    if (input.has_clicked) controls.commands.push_back(Command::fire);
    for (const SDL_Scancode key : input.pressed) {
        for (const auto& [bound, command] : key_commands) {
            if (bound == key) controls.commands.push_back(command);
        }
    }
    show(session.frame(controls, delta));
    return !is_closed() && !session.is_over();
}

}  // namespace arena::play
