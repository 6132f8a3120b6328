#include "smoothing/point.hpp"

#include <array>
#include <cmath>
#include <cstring>

namespace sheaf::detail {
namespace {

constexpr double full_turn = 360;

}  // namespace

Point read_point(const NumberFormat& format, const void* value) {
    if (format.bytes == sizeof(double)) return {*static_cast<const double*>(value), 0, 0};
    std::array<float, 3> numbers{};
    std::memcpy(numbers.data(), value, format.count * sizeof(float));
    return {numbers[0], numbers[1], numbers[2]};
}

void write_point(const NumberFormat& format, Point point, void* value) {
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

Point delta_between(const NumberFormat& format, Point from, Point to) {
    Point difference = to - from;
    for (int axis = 0; axis < Point::length(); ++axis) {
        if (format.kind == NumberKind::angle) difference[axis] = std::remainder(difference[axis], full_turn);
        if (!std::isfinite(difference[axis])) difference[axis] = 0;
    }
    return difference;
}

bool is_same_point(Point a, Point b) {
    const auto is_same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
    return is_same(a.x, b.x) && is_same(a.y, b.y) && is_same(a.z, b.z);
}

}  // namespace sheaf::detail
