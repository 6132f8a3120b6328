#pragma once

#include <sheaf/core/export.hpp>

#include <glm/ext/quaternion_float.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace sheaf {

using Vec2 = glm::vec2;
using Vec3 = glm::vec3;
/// An orientation. A replicated one starts as the identity, and arrives with unit length and either sign.
using Quat = glm::quat;

/// Three angles in degrees. A replicated property delivers each in [0, 360).
struct Rotator {
    float pitch = 0;
    float yaw = 0;
    float roll = 0;

    bool operator==(const Rotator&) const = default;
};

/// Rolls about X, then pitches about Y, then yaws about Z, each by the right-hand rule.
[[nodiscard]] SHEAF_CORE_API Quat to_quat(const Rotator& rotation);
/// The way back, with each angle in [0, 360).
[[nodiscard]] SHEAF_CORE_API Rotator to_rotator(const Quat& orientation);

}  // namespace sheaf
