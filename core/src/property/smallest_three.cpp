#include "property/smallest_three.hpp"

#include "base/raise.hpp"

#include <sheaf/core/base/math.hpp>

#include <glm/geometric.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sheaf::detail {
namespace {

template <class Vector>
int index_of_largest(const Vector& numbers) {
    int largest = 0;
    for (int index = 1; index < Vector::length(); ++index) {
        if (std::abs(numbers[index]) > std::abs(numbers[largest])) largest = index;
    }
    return largest;
}

/// The component that completes the unit length.
double fourth_component(const glm::dvec3& three) {
    return std::sqrt(std::max(0.0, 1 - glm::dot(three, three)));
}

}  // namespace

SmallestThree::SmallestThree(unsigned bits) {
    if (bits < 4 || bits > 20) raise("bits() takes 4 to 20 for a quaternion, not {}", bits);
    most_steps_ = std::ldexp(1.0, static_cast<int>(bits) - 1) - 1;
    steps_per_unit_ = most_steps_ * std::numbers::sqrt2;
    lane_bits = {2, bits, bits, bits};
    signature = "quaternion";
}

void SmallestThree::quantise(const void* value, Lane* lanes) const {
    const Quat& given = *static_cast<const Quat*>(value);
    glm::dvec4 unit(given.x, given.y, given.z, given.w);
    unit = std::isnormal(glm::length(unit)) ? glm::normalize(unit) : glm::dvec4(0, 0, 0, 1);
    const int largest = index_of_largest(unit);
    if (unit[largest] < 0) unit = -unit;

    glm::dvec3 steps;
    for (int index = 0; index < 3; ++index)
        steps[index] = std::round(unit[index < largest ? index : index + 1] * steps_per_unit_);
    // Rounding may have made another component the largest, which would be left out the next time.
    for (int widest = index_of_largest(steps);
         fourth_component(steps / steps_per_unit_) * steps_per_unit_ < std::abs(steps[widest]) + 0.25;
         widest = index_of_largest(steps))
        steps[widest] -= std::copysign(1.0, steps[widest]);

    lanes[0] = static_cast<Lane>(largest);
    for (int index = 0; index < 3; ++index) lanes[index + 1] = static_cast<Lane>(steps[index] + most_steps_);
}

void SmallestThree::restore(const Lane* lanes, void* value) const {
    const auto largest = static_cast<int>(lanes[0] % 4);
    glm::dvec3 three;
    glm::dvec4 all;
    for (int index = 0; index < 3; ++index) {
        three[index] = (static_cast<double>(lanes[index + 1]) - most_steps_) / steps_per_unit_;
        all[index < largest ? index : index + 1] = three[index];
    }
    all[largest] = fourth_component(three);
    // A peer may send three that are longer than a unit by themselves.
    const glm::vec4 unit(glm::normalize(all));
    *static_cast<Quat*>(value) = Quat(unit.w, unit.x, unit.y, unit.z);
}

}  // namespace sheaf::detail
