#pragma once

#include "screen/picture.hpp"
#include "screen/sdl.hpp"

#include <SDL_ttf.h>

#include <map>
#include <string>
#include <utility>

namespace screen {

/// Paints pictures with SDL.
class Painter {
public:
    explicit Painter(SDL_Renderer& renderer);

    void paint(const Picture& picture);

private:
    void draw(const Box& box);
    void draw(const Disc& disc);
    void draw(const Line& line);
    void draw(const Text& text);
    /// Draws a white texture in a colour.
    void stamp(SDL_Texture& texture, Vec2 corner, Colour colour);
    Owned<SDL_Texture> texture_of(SDL_Surface& surface);

    SDL_Renderer& renderer_;
    Owned<TTF_Font> small_font_;
    Owned<TTF_Font> large_font_;
    std::map<std::pair<float, float>, Owned<SDL_Texture>> discs_;       ///< By radius and hole.
    std::map<std::pair<bool, std::string>, Owned<SDL_Texture>> texts_;  ///< By size and words.
};

}  // namespace screen
