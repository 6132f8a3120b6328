#pragma once

#include <sheaf/net/detail/always_inline.hpp>
#include <sheaf/net/detail/prefetch.hpp>

#include <cstddef>
#include <span>

namespace sheaf::detail {

/// Runs all the steps on each item, each step some items behind the one before, so that one step can prefetch what the
/// next reads while others work.
template <class Item>
SHEAF_ALWAYS_INLINE inline void for_each_in_steps(std::span<Item> items, const auto&... steps) {
    constexpr std::size_t distance = sizeof...(steps) > 2 ? 6 : 16;
    if (items.empty()) return;
    for (std::size_t lead = 0; lead < items.size() + (sizeof...(steps) - 1) * distance; ++lead) {
        // Before a step's first item, its index wraps around and so is out of range too.
        std::size_t index = lead;
        ((index < items.size() ? steps(items[index]) : void(), index -= distance), ...);
    }
}

}  // namespace sheaf::detail
