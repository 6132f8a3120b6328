#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

// After a tick's sleep, most of what changed lies far apart and in no cache. Loads that are asked for together
// overlap, where a chain of them would each wait for memory.
namespace sheaf::detail {

template <class T>
void prefetch(const T& object) {
    constexpr std::size_t cache_line = 64;
    const auto* bytes = reinterpret_cast<const std::byte*>(&object);
    for (std::size_t offset = 0; offset < sizeof object; offset += cache_line) __builtin_prefetch(bytes + offset);
}

/// Runs each step over a few items before the next step, so that one step can prefetch what the next reads.
template <class Item>
void for_each_in_steps(std::span<Item> items, const auto&... steps) {
    constexpr std::size_t batch_size = 16;
    for (std::size_t first = 0; first < items.size(); first += batch_size) {
        const std::span<Item> batch = items.subspan(first, std::min(batch_size, items.size() - first));
        (std::ranges::for_each(batch, steps), ...);
    }
}

}  // namespace sheaf::detail
