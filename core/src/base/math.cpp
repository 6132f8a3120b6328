#include <sheaf/core/base/math.hpp>

#include <glm/gtc/quaternion.hpp>

#include <cmath>

namespace sheaf {

Quat to_quat(const Rotator& rotation) {
    return {glm::radians(Vec3(rotation.roll, rotation.pitch, rotation.yaw))};
}

Rotator to_rotator(const Quat& orientation) {
    const auto wrap = [](double degrees) { return std::fmod(static_cast<float>(degrees + 360), 360.0F); };
    const glm::dvec3 angles = glm::degrees(glm::eulerAngles(glm::normalize(glm::dquat(orientation))));
    return {.pitch = wrap(angles.y), .yaw = wrap(angles.z), .roll = wrap(angles.x)};
}

}  // namespace sheaf
