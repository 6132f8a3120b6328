#include "smoothing/point.hpp"

#include <sheaf/core/base/math.hpp>

#include <glm/gtc/quaternion.hpp>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

namespace sheaf::detail {
namespace {

constexpr double full_turn = 360;

glm::dquat turn_of(Point point) {
    const double degrees = glm::length(point);
    return std::isnormal(degrees) ? glm::angleAxis(glm::radians(degrees), point / degrees) : glm::dquat(1, 0, 0, 0);
}

Point point_of(const glm::dquat& turn) {
    const Point axis = Point(turn.x, turn.y, turn.z) * (turn.w < 0 ? -1.0 : 1.0);
    const double sine = glm::length(axis);
    return std::isnormal(sine) ? axis * (glm::degrees(2 * std::atan2(sine, std::abs(turn.w))) / sine) : Point(0);
}

}  // namespace

Point read_point(const NumberFormat& format, const void* value) {
    if (format.kind == NumberKind::quaternion) return point_of(glm::dquat(*static_cast<const Quat*>(value)));
    if (format.bytes == sizeof(double)) return {*static_cast<const double*>(value), 0, 0};
    std::array<float, 3> numbers{};
    std::memcpy(numbers.data(), value, format.count * sizeof(float));
    return {numbers[0], numbers[1], numbers[2]};
}

Point point_of_lanes(const Property& property, const Lane* lanes) {
    Point point(0);
    property.type->with_temporary([&](void* value) {
        property.quantiser->restore(lanes, value);
        point = read_point(property.format, value);
    });
    return point;
}

void write_point(const NumberFormat& format, Point point, void* value) {
    if (format.kind == NumberKind::quaternion) {
        *static_cast<Quat*>(value) = Quat(turn_of(point));
        return;
    }
    if (format.bytes == sizeof(double)) {
        *static_cast<double*>(value) = point.x;
        return;
    }
    const auto narrow = [&](double number) {
        if (format.kind != NumberKind::angle) return static_cast<float>(number);
        const auto degrees = static_cast<float>(number - full_turn * std::floor(number / full_turn));
        return degrees < full_turn ? degrees : 0;
    };
    const std::array numbers{narrow(point.x), narrow(point.y), narrow(point.z)};
    std::memcpy(value, numbers.data(), format.count * sizeof(float));
}

Offset offset_between(const NumberFormat& format, Point from, Point to) {
    if (format.kind == NumberKind::quaternion && from != to)
        return point_of(turn_of(to) * glm::conjugate(turn_of(from)));
    Offset difference = to - from;
    for (int axis = 0; axis < Point::length(); ++axis) {
        if (format.kind == NumberKind::angle) difference[axis] = std::remainder(difference[axis], full_turn);
        if (!std::isfinite(difference[axis])) difference[axis] = 0;
    }
    return difference;
}

Point moved(const NumberFormat& format, Point from, Offset offset) {
    if (format.kind == NumberKind::quaternion && offset != Offset(0)) return point_of(turn_of(offset) * turn_of(from));
    return from + offset;
}

double distance_between(const NumberFormat& format, Point a, Point b) {
    if (is_same_point(a, b)) return 0;
    return std::isfinite(glm::length(b - a)) ? glm::length(offset_between(format, a, b))
                                             : std::numeric_limits<double>::infinity();
}

bool is_same_point(Point a, Point b) {
    const auto is_same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
    return is_same(a.x, b.x) && is_same(a.y, b.y) && is_same(a.z, b.z);
}

}  // namespace sheaf::detail
