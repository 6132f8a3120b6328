#pragma once

#include "scene/script.hpp"

#include <sheaf/core/base/math.hpp>

#include <cmath>
#include <cstdint>

// The scripts count in whole centimetres, and the games in metres.
namespace sheaf::bench {

inline constexpr double centimetre = 1.0 / centimetres_per_metre;

inline std::int32_t to_centimetres(float metres) {
    return static_cast<std::int32_t>(std::lrint(metres * centimetres_per_metre));
}

inline float to_metres(std::int32_t centimetres) {
    return static_cast<float>(centimetres) / centimetres_per_metre;
}

inline Position to_position(const Vec3& location) {
    return {to_centimetres(location.x), to_centimetres(location.y), to_centimetres(location.z)};
}

inline Vec3 to_location(const Position& position) {
    return {to_metres(position[0]), to_metres(position[1]), to_metres(position[2])};
}

/// It goes by way of whole centimetres, so that no rounding error adds up.
inline void take_step(Vec3& location, const Move& move, const Script& script) {
    location.x = to_metres(script.after_step(to_centimetres(location.x), move.step_x));
    location.y = to_metres(script.after_step(to_centimetres(location.y), move.step_y));
}

}  // namespace sheaf::bench
