#include "run/allocation_tally.hpp"

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::uint64_t>& allocation_count() {
    static std::atomic<std::uint64_t> count = 0;
    return count;
}

void* try_allocate(std::size_t bytes, std::align_val_t alignment = {}) noexcept {
    allocation_count().fetch_add(1, std::memory_order_relaxed);
    const auto boundary = static_cast<std::size_t>(alignment);
    if (boundary <= alignof(std::max_align_t)) return std::malloc(bytes == 0 ? 1 : bytes);
    void* memory = nullptr;
    return posix_memalign(&memory, boundary, bytes) == 0 ? memory : nullptr;
}

void* allocate(std::size_t bytes, std::align_val_t alignment = {}) {
    void* const memory = try_allocate(bytes, alignment);
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
}

}  // namespace

std::uint64_t sheaf::bench::allocations_so_far() {
    return allocation_count();
}

// Every form, because AddressSanitizer brings its own for any that is left out, and then reports a mismatch.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
void* operator new(std::size_t n) { return allocate(n); }
void* operator new(std::size_t n, std::align_val_t a) { return allocate(n, a); }
void* operator new(std::size_t n, const std::nothrow_t&) noexcept { return try_allocate(n); }
void* operator new(std::size_t n, std::align_val_t a, const std::nothrow_t&) noexcept { return try_allocate(n, a); }
void* operator new[](std::size_t n) { return allocate(n); }
void* operator new[](std::size_t n, std::align_val_t a) { return allocate(n, a); }
void* operator new[](std::size_t n, const std::nothrow_t&) noexcept { return try_allocate(n); }
void* operator new[](std::size_t n, std::align_val_t a, const std::nothrow_t&) noexcept { return try_allocate(n, a); }
void operator delete(void* p) noexcept { std::free(p); }
void operator delete(void* p, std::size_t) noexcept { std::free(p); }
void operator delete(void* p, std::align_val_t) noexcept { std::free(p); }
void operator delete(void* p, std::size_t, std::align_val_t) noexcept { std::free(p); }
void operator delete(void* p, const std::nothrow_t&) noexcept { std::free(p); }
void operator delete(void* p, std::align_val_t, const std::nothrow_t&) noexcept { std::free(p); }
void operator delete[](void* p) noexcept { std::free(p); }
void operator delete[](void* p, std::size_t) noexcept { std::free(p); }
void operator delete[](void* p, std::align_val_t) noexcept { std::free(p); }
void operator delete[](void* p, std::size_t, std::align_val_t) noexcept { std::free(p); }
void operator delete[](void* p, const std::nothrow_t&) noexcept { std::free(p); }
void operator delete[](void* p, std::align_val_t, const std::nothrow_t&) noexcept { std::free(p); }
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
