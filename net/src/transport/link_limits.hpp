#pragma once

#include <sheaf/net/detail/net_time.hpp>

namespace sheaf::detail {

// What a LinkSpec may hold. Neither accepts a NaN.

[[nodiscard]] inline bool is_link_chance(double chance) {
    return chance >= 0 && chance <= 1;
}

[[nodiscard]] inline bool is_link_delay(NetTime delay) {
    return delay.count() >= 0 && delay.count() <= 10;
}

}  // namespace sheaf::detail
