#pragma once

#include <sheaf/core/detail/property.hpp>

#include <glm/vec3.hpp>

namespace sheaf::detail {

/// The value of any interpolated property: a float, a double, a vector or a rotation. A quaternion is its axis, scaled
/// to its angle in degrees.
using Point = glm::dvec3;
/// The way from one point to another. For quaternions it is a turn about the world's axes, in the same form.
using Offset = glm::dvec3;

Point read_point(const NumberFormat& format, const void* value);
/// The value that those lanes of the property stand for.
Point point_of_lanes(const Property& property, const Lane* lanes);
/// Wraps angles into [0, 360).
void write_point(const NumberFormat& format, Point point, void* value);

/// It takes the shorter arc for rotations. A component that is not finite becomes zero.
Offset offset_between(const NumberFormat& format, Point from, Point to);
Point moved(const NumberFormat& format, Point from, Offset offset);
inline Point blend(const NumberFormat& format, Point from, Point to, double fraction) {
    return moved(format, from, offset_between(format, from, to) * fraction);
}
/// Infinite between two different points of which one is not finite.
double distance_between(const NumberFormat& format, Point a, Point b);
/// Takes NaN to be equal to itself.
bool is_same_point(Point a, Point b);

}  // namespace sheaf::detail
