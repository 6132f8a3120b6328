#pragma once

#include <glm/gtc/quaternion.hpp>
#include <sheaf/serialize.hpp>
#include <sheaf/sheaf.hpp>

#include <algorithm>
#include <cmath>

// The game is played on the X-Y plane, in metres, seconds and degrees.
namespace derby {

using sheaf::Step;
using sheaf::Vec2;
using sheaf::Vec3;

inline float seconds_of(const Step& step) {
    return static_cast<float>(step.delta.count());
}

inline Vec3 direction_of(float yaw) {
    return {std::cos(glm::radians(yaw)), std::sin(glm::radians(yaw)), 0};
}

inline float yaw_of(Vec3 direction) {
    return glm::degrees(std::atan2(direction.y, direction.x));
}

/// Friction that ends at exactly zero. Damping alone would leave a speed that each step rounds back up.
inline Vec3 slowed(Vec3 velocity, float loss) {
    const float speed = glm::length(velocity);
    return speed > loss ? velocity * (1 - loss / speed) : Vec3(0);
}

/// For all that moves. Both sides round these values around each step, so they are finer than an actor's defaults.
template <class T>
void describe_motion(sheaf::ClassBuilder<T>& type) {
    type.replicated();
    type.template property<&T::location>("location").precision(0.001).interpolated().predicted().tolerance(0.01);
    type.template property<&T::velocity>("velocity").precision(0.001).predicted().tolerance(0.05);
}

}  // namespace derby
