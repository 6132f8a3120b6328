#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

namespace sheaf::detail {

// The caches are cold after the sleep between ticks, and the records that changed lie far apart. Prefetching lets their
// cache misses overlap, where dependent loads would each wait for memory.

inline void prefetch_line(const void* address) {
    __builtin_prefetch(address);
    // Without this, g++ treats a function that only prefetches as having no effect, and removes the calls to it.
    asm volatile("");
}

template <class T>
void prefetch_range(const T* first, const T* last) {
    constexpr std::size_t cache_line = 64;
    if (first == last) return;
    const auto* const end = reinterpret_cast<const std::byte*>(last);
    for (const auto* at = reinterpret_cast<const std::byte*>(first); at < end; at += cache_line) prefetch_line(at);
    prefetch_line(end - 1);
}

template <class T>
void prefetch(const T& object) {
    if constexpr (sizeof object <= 16) {
        prefetch_line(&object);
    } else {
        prefetch_range(&object, &object + 1);
    }
}

template <class T>
void prefetch_all(const T& elements) {
    prefetch_range(std::to_address(elements.begin()), std::to_address(elements.end()));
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

/// Runs `visit` on each item, and `look_ahead` on each some turns before that.
template <class Item>
void for_each_ahead(std::span<Item> items, const auto& look_ahead, const auto& visit) {
    constexpr std::size_t distance = 24;
    for (std::size_t index = 0; index < std::min(distance, items.size()); ++index) look_ahead(items[index]);
    for (std::size_t index = 0; index < items.size(); ++index) {
        if (index + distance < items.size()) look_ahead(items[index + distance]);
        visit(items[index]);
    }
}

}  // namespace sheaf::detail
