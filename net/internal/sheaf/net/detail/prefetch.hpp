#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#ifdef _M_X64
#include <xmmintrin.h>
#endif

namespace sheaf::detail {

// The caches are cold after the sleep between ticks, and the records that a tick needs lie far apart. Prefetching lets
// their cache misses overlap, where dependent loads would each wait for memory.

inline constexpr std::size_t cache_line = 64;

inline void prefetch_line([[maybe_unused]] const void* address) {
#if defined(__GNUC__) || defined(__clang__)
    __builtin_prefetch(address);
    // Without this, g++ treats a function that only prefetches as having no effect, and removes the calls to it.
    __asm__ volatile("");
#elif defined(_M_X64)
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

/// The address need not lie in any object.
inline void prefetch_offset(const void* base, std::ptrdiff_t offset) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic must stay within an object
    prefetch_line(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(base) + offset));
}

inline void prefetch_lines(const void* first, std::size_t count) {
    for (std::size_t line = 0; line < count; ++line)
        prefetch_offset(first, static_cast<std::ptrdiff_t>(line * cache_line));
}

template <class T>
void prefetch_range(const T* first, const T* last) {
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

}  // namespace sheaf::detail
