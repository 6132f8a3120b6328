#pragma once

#include "game/picture.hpp"

#include <emscripten/val.h>

namespace arena::play {

/// Paints pictures on a page's canvas.
class Canvas {
public:
    explicit Canvas(emscripten::val element);

    void paint(const Picture& picture);

private:
    void draw(const Box& box);
    void draw(const Disc& disc);
    void draw(const Line& line);
    void draw(const Text& text);
    void set_colour(const char* style, Colour colour);

    emscripten::val element_;
    emscripten::val context_;
};

}  // namespace arena::play
