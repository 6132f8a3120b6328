#pragma once

namespace sheaf::detail {

inline constexpr double min_tick_rate = 1;
inline constexpr double max_tick_rate = 1000;

constexpr bool is_tick_rate(double hertz) {
    return hertz >= min_tick_rate && hertz <= max_tick_rate;
}

}  // namespace sheaf::detail
