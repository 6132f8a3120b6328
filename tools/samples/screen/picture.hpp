#pragma once

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/base/math.hpp>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

// What a frame shows, in pixels from the top left corner, for a window to paint and a test to read.
namespace screen {

using sheaf::Vec2;

inline constexpr Vec2 picture_size{1280, 720};
/// Of small text.
inline constexpr float line_height = 17;

struct Colour {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;
    std::uint8_t alpha = 255;

    constexpr Colour faded(float share) const {
        return {red, green, blue, static_cast<std::uint8_t>(static_cast<float>(alpha) * share)};
    }
    bool operator==(const Colour&) const = default;
};

namespace colours {
inline constexpr Colour night{11, 14, 20};
inline constexpr Colour ground{22, 28, 38};
inline constexpr Colour grid{32, 41, 55};
inline constexpr Colour panel{13, 17, 24};
inline constexpr Colour text{226, 232, 240};
inline constexpr Colour faint{133, 147, 168};
inline constexpr Colour red{244, 96, 96};
inline constexpr Colour blue{88, 166, 255};
inline constexpr Colour green{86, 211, 140};
inline constexpr Colour gold{250, 204, 90};
inline constexpr Colour violet{192, 140, 255};
}  // namespace colours

struct Box {
    Vec2 corner;
    Vec2 size;
    Colour colour;
};

struct Disc {
    Vec2 centre;
    float radius = 0;
    Colour colour;
    float hole_radius = 0;
};

struct Line {
    Vec2 from;
    Vec2 to;
    float width = 1;
    Colour colour;
};

struct Text {
    enum class Anchor : std::uint8_t { left, centre, right };

    Vec2 top;
    std::string words;
    Colour colour = colours::text;
    Anchor anchor = Anchor::left;
    bool is_large = false;

    /// Names come from the server, and may be of any length.
    std::string printable_words() const { return sheaf::printable(std::string_view(words).substr(0, 200)); }
};

/// From the back to the front.
using Picture = std::vector<std::variant<Box, Disc, Line, Text>>;

}  // namespace screen
