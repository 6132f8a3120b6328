#pragma once

#include "game/controls.hpp"

#include <emscripten/html5.h>
#include <emscripten/val.h>

#include <set>
#include <string>

namespace arena::play {

/// Collects a page's keys and mouse. It must live as long as the page.
class PageInput {
public:
    explicit PageInput(emscripten::val canvas);
    PageInput(const PageInput&) = delete;
    PageInput& operator=(const PageInput&) = delete;

    /// What the player has done since the last call.
    Controls take();
    bool wants_to_leave() const { return wants_to_leave_; }

private:
    // These return whether the event was for the game, which keeps the browser from acting on it.
    bool on_key(int type, const EmscriptenKeyboardEvent& event);
    bool on_mouse(int type, const EmscriptenMouseEvent& event);

    emscripten::val canvas_;
    Controls controls_;
    std::set<std::string> held_keys_;
    bool wants_to_leave_ = false;
};

}  // namespace arena::play
