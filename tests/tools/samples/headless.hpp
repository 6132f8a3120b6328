#pragma once

#include <SDL.h>
#include <catch.hpp>

// For the tests of a window, which have no display and no keyboard.
namespace headless {

inline void use_dummy_display() {
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "dummy", SDL_HINT_OVERRIDE);
    SDL_SetHintWithPriority(SDL_HINT_RENDER_DRIVER, "software", SDL_HINT_OVERRIDE);
    SDL_SetHintWithPriority(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0", SDL_HINT_OVERRIDE);
    SDL_SetHintWithPriority(SDL_HINT_RENDER_VSYNC, "0", SDL_HINT_OVERRIDE);
}

inline void send_key(SDL_Scancode key, SDL_EventType type = SDL_KEYDOWN) {
    SDL_Event event{.key = {.type = type, .keysym = {.scancode = key}}};
    REQUIRE(SDL_PushEvent(&event) == 1);
}

}  // namespace headless
