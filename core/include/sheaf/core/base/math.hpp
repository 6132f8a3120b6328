#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace sheaf {

using Vec2 = glm::vec2;
using Vec3 = glm::vec3;

/// Three angles in degrees. A replicated property delivers each in [0, 360).
struct Rotator {
    float pitch = 0;
    float yaw = 0;
    float roll = 0;

    bool operator==(const Rotator&) const = default;
};

}  // namespace sheaf
