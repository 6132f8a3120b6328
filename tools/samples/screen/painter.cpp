#include "screen/painter.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace screen {
namespace {

constexpr std::size_t most_kept_texts = 512;

Owned<TTF_Font> open_font(int size) {
    return own(TTF_OpenFont(SHEAF_ARENA_FONT, size), TTF_CloseFont, "open the font " SHEAF_ARENA_FONT);
}

Vec2 size_of(SDL_Texture& texture) {
    int width = 0;
    int height = 0;
    SDL_QueryTexture(&texture, nullptr, nullptr, &width, &height);
    return {width, height};
}

/// White, with soft edges.
Owned<SDL_Surface> make_disc(float radius, float hole_radius) {
    const int side = 2 * static_cast<int>(std::ceil(radius)) + 2;
    auto surface =
        own(SDL_CreateRGBSurfaceWithFormat(0, side, side, 32, SDL_PIXELFORMAT_ARGB8888), SDL_FreeSurface, "draw");
    auto* pixels = static_cast<std::uint32_t*>(surface->pixels);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const float distance = glm::length(Vec2(x, y) - static_cast<float>(side - 1) / 2);
            const float depth = std::min(radius - distance, hole_radius > 0 ? distance - hole_radius : radius);
            const auto alpha = static_cast<std::uint32_t>(255 * std::clamp(depth + 0.5F, 0.0F, 1.0F));
            pixels[y * surface->pitch / 4 + x] = (alpha << 24U) | 0xFF'FF'FFU;
        }
    }
    return surface;
}

}  // namespace

Painter::Painter(SDL_Renderer& renderer) : renderer_(renderer), small_font_(open_font(13)), large_font_(open_font(28)) {
    SDL_SetRenderDrawBlendMode(&renderer_, SDL_BLENDMODE_BLEND);
}

void Painter::paint(const Picture& picture) {
    if (texts_.size() > most_kept_texts) texts_.clear();
    SDL_SetRenderDrawColor(&renderer_, 0, 0, 0, SDL_ALPHA_OPAQUE);
    SDL_RenderClear(&renderer_);
    for (const auto& shape : picture) std::visit([this](const auto& each) { draw(each); }, shape);
}

void Painter::draw(const Box& box) {
    const SDL_FRect area{std::round(box.corner.x), std::round(box.corner.y), box.size.x, box.size.y};
    SDL_SetRenderDrawColor(&renderer_, box.colour.red, box.colour.green, box.colour.blue, box.colour.alpha);
    SDL_RenderFillRectF(&renderer_, &area);
}

void Painter::draw(const Disc& disc) {
    const std::pair key(disc.radius, disc.hole_radius);
    if (!discs_.contains(key)) discs_.emplace(key, texture_of(*make_disc(disc.radius, disc.hole_radius)));
    SDL_Texture& texture = *discs_.at(key);
    stamp(texture, disc.centre - size_of(texture) / 2.0F, disc.colour);
}

void Painter::draw(const Line& line) {
    if (line.from == line.to) return;
    const Vec2 along = glm::normalize(line.to - line.from);
    const Vec2 across = Vec2(-along.y, along.x) * line.width / 2.0F;
    const auto vertex = [&](Vec2 at) {
        return SDL_Vertex{{at.x, at.y}, {line.colour.red, line.colour.green, line.colour.blue, line.colour.alpha}, {}};
    };
    const std::array corners{vertex(line.from + across), vertex(line.from - across), vertex(line.to + across),
                             vertex(line.to - across)};
    constexpr std::array triangles{0, 1, 2, 1, 3, 2};
    SDL_RenderGeometry(&renderer_, nullptr, corners.data(), corners.size(), triangles.data(), triangles.size());
}

void Painter::draw(const Text& text) {
    const std::pair key(text.is_large, text.printable_words());
    if (!texts_.contains(key)) {
        TTF_Font* font = (text.is_large ? large_font_ : small_font_).get();
        const Owned<SDL_Surface> surface(TTF_RenderUTF8_Blended(font, key.second.c_str(), {255, 255, 255, 255}),
                                         SDL_FreeSurface);
        // Text without width gives none.
        if (!surface) return;
        texts_.emplace(key, texture_of(*surface));
    }
    SDL_Texture& texture = *texts_.at(key);
    const float shift = size_of(texture).x * static_cast<float>(text.anchor) / 2;
    stamp(texture, {std::round(text.top.x - shift), std::round(text.top.y)}, text.colour);
}

void Painter::stamp(SDL_Texture& texture, Vec2 corner, Colour colour) {
    const Vec2 size = size_of(texture);
    const SDL_FRect area{corner.x, corner.y, size.x, size.y};
    SDL_SetTextureColorMod(&texture, colour.red, colour.green, colour.blue);
    SDL_SetTextureAlphaMod(&texture, colour.alpha);
    SDL_RenderCopyF(&renderer_, &texture, nullptr, &area);
}

Owned<SDL_Texture> Painter::texture_of(SDL_Surface& surface) {
    return own(SDL_CreateTextureFromSurface(&renderer_, &surface), SDL_DestroyTexture, "make a texture");
}

}  // namespace screen
