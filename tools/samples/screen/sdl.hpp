#pragma once

#include <SDL.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace screen {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

[[noreturn]] inline void throw_sdl_error(const std::string& action) {
    throw std::runtime_error("cannot " + action + ": " + SDL_GetError());
}

/// Takes what SDL made, and throws `std::runtime_error` if it made nothing.
template <class T>
Owned<T> own(T* made, void (*destroy)(T*), const char* action) {
    if (made == nullptr) throw_sdl_error(action);
    return {made, destroy};
}

}  // namespace screen
