#include "smoothing/curve_fitter.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>

namespace sheaf::detail {
namespace {

/// Fits are compared by their likely error this many ticks ahead.
constexpr double fitting_horizon = 16;

/// A polynomial of at most the third degree, as its derivatives at the newest tick.
struct Fit {
    Offset velocity{0};
    Offset acceleration{0};
    Offset jerk{0};
    double error = std::numeric_limits<double>::infinity();
};

/// From the backward differences of positions that lie `spacing` ticks apart.
Fit fit_of(const std::array<Offset, 3>& differences, double spacing) {
    const auto& [first, second, third] = differences;
    return {(first + second / 2.0 + third / 3.0) / spacing, (second + third) / (spacing * spacing),
            third / (spacing * spacing * spacing)};
}

/// Tries each degree that the positions allow. The next difference tells how far off that one will be. It is large if a
/// bounce lies among the positions, or if they are too close for their rounding errors.
void try_spacing(std::span<const Offset> positions, std::size_t spacing, double tolerance, Fit& best) {
    std::array<Offset, 5> table{};
    const std::size_t points = std::min(table.size(), (positions.size() - 1) / spacing + 1);
    for (std::size_t index = 0; index < points; ++index) table.at(index) = positions[index * spacing];

    std::array<Offset, 3> differences{};
    double growth = 1;
    for (std::size_t order = 1; order < points; ++order) {
        for (std::size_t index = 0; index + order < points; ++index) table.at(index) -= table.at(index + 1);
        growth *= (fitting_horizon / static_cast<double>(spacing) + static_cast<double>(order - 1)) /
                  static_cast<double>(order);
        Fit fit = fit_of(differences, static_cast<double>(spacing));
        // A bounce may also lie in the very last tick, which a wide spacing steps over.
        const Offset missed = positions[1] + fit.velocity - fit.acceleration / 2.0 + fit.jerk / 6.0;
        fit.error = glm::length(table[0]) * growth;
        if (order > 1 && fit.error < best.error && glm::length(missed) < tolerance / 4) best = fit;
        if (order <= differences.size()) differences.at(order - 1) = table[0];
    }
}

}  // namespace

void CurveFitter::add(Point value) {
    values_.at(count_++ % capacity) = value;
}

CurveFitter::Rates CurveFitter::fit(const NumberFormat& format, double tolerance, double longest) const {
    const std::size_t known = std::min(count_, capacity);
    const auto value_of_age = [&](std::size_t age) { return values_.at((count_ - 1 - age) % capacity); };
    std::array<Offset, capacity> positions{};  // From the newest, going back.
    for (std::size_t age = 1; age < known; ++age)
        positions.at(age) = offset_between(format, value_of_age(0), value_of_age(age));
    if (positions[1] == Offset(0)) return {};

    Fit best{.velocity = -positions[1]};
    for (std::size_t spacing = 1; 2 * spacing < known; spacing *= 2)
        try_spacing(std::span(positions).first(known), spacing, tolerance, best);
    Rates rates{best.velocity, best.acceleration};
    const Offset jerk = best.jerk;
    if (jerk == Offset(0)) return rates;

    // A parabola cannot follow the jerk. The tangent one strays to one side only. This one's error is a Chebyshev
    // polynomial, which swings to half the tolerance on both sides, and lasts over twice as long.
    const double scale = std::min(std::cbrt(12 * tolerance / glm::length(jerk)), longest / 2);
    rates.velocity -= jerk * (scale * scale / 4);
    rates.acceleration += jerk * (scale * std::numbers::sqrt3 / 2);
    return rates;
}

}  // namespace sheaf::detail
