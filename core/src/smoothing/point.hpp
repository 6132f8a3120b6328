#pragma once

#include <sheaf/core/detail/quantiser.hpp>

#include <glm/vec3.hpp>

namespace sheaf::detail {

/// The value of any interpolated property: a float, a double, a vector or a rotation.
using Point = glm::dvec3;

Point read_point(const NumberFormat& format, const void* value);
/// Wraps angles into [0, 360).
void write_point(const NumberFormat& format, Point point, void* value);
/// `to - from`, along the shorter arc for angles. A component that is not finite becomes zero.
Point delta_between(const NumberFormat& format, Point from, Point to);
/// Takes NaN to be equal to itself.
bool is_same_point(Point a, Point b);

}  // namespace sheaf::detail
