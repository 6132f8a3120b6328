#pragma once

#include "smoothing/point.hpp"

#include <array>
#include <cstddef>

namespace sheaf::detail {

/// Finds, from a value's last few ticks, the parabola that should stay near it for longest.
class CurveFitter {
public:
    struct Rates {
        Offset velocity{0};
        Offset acceleration{0};
    };

    /// Takes the value after each tick.
    void add(Point value);
    void clear() { count_ = 0; }

    /// `longest` is the most ticks for which the result will be used.
    [[nodiscard]] Rates fit(const NumberFormat& format, double tolerance, double longest) const;

private:
    static constexpr std::size_t capacity = 17;

    std::array<Point, capacity> values_{};  ///< A ring.
    std::size_t count_ = 0;                 ///< Of all that were added.
};

}  // namespace sheaf::detail
