#pragma once

#include <sheaf/core/detail/quantiser.hpp>

#include <glm/vec3.hpp>

namespace sheaf::detail {

/// The value of any interpolated property: a float, a double, a vector or a rotation.
using Point = glm::dvec3;

Point read_point(const NumberFormat& format, const void* value);
/// Angles are written from 0 up to 360.
void write_point(const NumberFormat& format, Point point, void* value);
/// What to add to `from` to get `to`, which for angles is the shorter way. Zero where either is not finite.
Point way_between(const NumberFormat& format, Point from, Point to);
/// Takes NaN to be equal to itself.
bool is_same_point(Point a, Point b);

}  // namespace sheaf::detail
