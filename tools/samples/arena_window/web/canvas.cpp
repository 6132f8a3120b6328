#include "web/canvas.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>

namespace arena::play {

using emscripten::val;

Canvas::Canvas(val element) : element_(std::move(element)), context_(element_.call<val>("getContext", val("2d"))) {}

void Canvas::paint(const Picture& picture) {
    // The canvas gets one pixel for each of the screen's, so that text is sharp at any size.
    const double scale =
        element_["clientWidth"].as<double>() * val::global("devicePixelRatio").as<double>() / picture_size.x;
    if (const double width = std::round(picture_size.x * scale); width != element_["width"].as<double>() && width > 0) {
        element_.set("width", width);
        element_.set("height", std::round(picture_size.y * scale));
    }
    context_.call<void>("setTransform", scale, 0, 0, scale, 0, 0);
    context_.set("textBaseline", "top");
    draw(Box{{0, 0}, picture_size, {}});
    for (const auto& shape : picture) std::visit([this](const auto& each) { draw(each); }, shape);
}

void Canvas::draw(const Box& box) {
    set_colour("fillStyle", box.colour);
    context_.call<void>("fillRect", std::round(box.corner.x), std::round(box.corner.y), box.size.x, box.size.y);
}

void Canvas::draw(const Disc& disc) {
    set_colour("fillStyle", disc.colour);
    context_.call<void>("beginPath");
    for (const float radius : {disc.radius, disc.hole_radius})
        context_.call<void>("arc", disc.centre.x, disc.centre.y, std::max(radius, 0.0F), 0, 2 * std::numbers::pi);
    context_.call<void>("fill", val("evenodd"));
}

void Canvas::draw(const Line& line) {
    set_colour("strokeStyle", line.colour);
    context_.set("lineWidth", line.width);
    context_.call<void>("beginPath");
    context_.call<void>("moveTo", line.from.x, line.from.y);
    context_.call<void>("lineTo", line.to.x, line.to.y);
    context_.call<void>("stroke");
}

void Canvas::draw(const Text& text) {
    constexpr std::array alignments{"left", "center", "right"};
    set_colour("fillStyle", text.colour);
    context_.set("font", fmt::format("{}px 'DejaVu Sans Mono', monospace", text.is_large ? 28 : 13));
    context_.set("textAlign", val(alignments.at(static_cast<std::size_t>(text.anchor))));
    context_.call<void>("fillText", text.printable_words(), text.top.x, text.top.y + 2);
}

void Canvas::set_colour(const char* style, Colour colour) {
    context_.set(style, fmt::format("#{:02x}{:02x}{:02x}{:02x}", colour.red, colour.green, colour.blue, colour.alpha));
}

}  // namespace arena::play
