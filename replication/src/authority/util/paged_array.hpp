#pragma once

#include "values/arena.hpp"

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace sheaf::detail {

/// A dense array whose elements stay in place as it grows, so that a callback may spawn while one is in use.
template <class T>
class PagedArray {
public:
    PagedArray() = default;
    PagedArray(const PagedArray&) = delete;
    PagedArray& operator=(const PagedArray&) = delete;
    ~PagedArray() {
        for (Page* page : pages_) std::destroy_at(page);
    }

    /// Makes room for that index. Indices must be added in order.
    void add(std::size_t index) {
        if (index / page_size == pages_.size()) pages_.push_back(new (arena_.allocate(sizeof(Page))) Page);
    }
    T& operator[](std::size_t index) { return (*pages_[index / page_size])[index % page_size]; }
    const T& operator[](std::size_t index) const { return (*pages_[index / page_size])[index % page_size]; }

private:
    static constexpr std::size_t page_size = 256;
    using Page = std::array<T, page_size>;

    static_assert(alignof(Page) <= Arena::alignment);

    Arena arena_;
    std::vector<Page*> pages_;
};

}  // namespace sheaf::detail
