#include "values/arena.hpp"

#include <sheaf/os/os.hpp>

#include <algorithm>

namespace sheaf::detail {

std::byte* Arena::allocate(std::size_t bytes) {
    if (bytes > unused_.size()) {
        const std::size_t size = std::max(bytes, std::min(total_bytes_, os::huge_page_bytes));
        const Free free{std::align_val_t{size >= os::huge_page_bytes ? os::huge_page_bytes : alignment}};
        std::unique_ptr<std::byte, Free> block(static_cast<std::byte*>(::operator new(size, free.boundary)), free);
        if (size >= os::huge_page_bytes) os::advise_huge_pages(block.get(), size);
        unused_ = {blocks_.emplace_back(std::move(block)).get(), size};
        total_bytes_ += size;
    }
    std::byte* const start = unused_.data();
    unused_ = unused_.subspan(bytes);
    return start;
}

}  // namespace sheaf::detail
