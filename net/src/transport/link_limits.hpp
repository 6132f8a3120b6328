#pragma once

#include <sheaf/net/detail/net_time.hpp>

namespace sheaf::detail {

// What a LinkSpec may hold. None accepts a NaN.

[[nodiscard]] inline bool is_link_chance(double chance) {
    return chance >= 0 && chance <= 1;
}

[[nodiscard]] inline bool is_link_delay(NetTime delay) {
    return delay.count() >= 0 && delay.count() <= 10;
}

[[nodiscard]] inline bool is_link_rate(double bytes_per_second) {
    return bytes_per_second == 0 || (bytes_per_second >= 100 && bytes_per_second <= 1e12);
}

}  // namespace sheaf::detail
