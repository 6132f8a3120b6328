#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <vector>

namespace sheaf::detail {

/// Memory for a dense array, which stays until the arena ends. Its blocks double in size up to that of a huge page.
/// The actors that change in a tick lie far apart, and on small pages each would also miss the TLB.
class Arena {
public:
    static constexpr std::size_t alignment = 64;

    /// The memory is not initialised. It is aligned if all earlier sizes were multiples of `alignment`.
    std::byte* allocate(std::size_t bytes);

private:
    struct Free {
        std::align_val_t boundary;
        void operator()(std::byte* block) const { ::operator delete(block, boundary); }
    };

    std::vector<std::unique_ptr<std::byte, Free>> blocks_;
    std::span<std::byte> unused_;
    std::size_t total_bytes_ = 0;
};

}  // namespace sheaf::detail
