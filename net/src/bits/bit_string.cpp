#include <sheaf/net/detail/bit_view.hpp>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

namespace sheaf::detail {

BitString& BitString::operator=(const BitString& other) {
    if (this != &other) assign(other.view());
    return *this;
}

BitString& BitString::operator=(BitString&& other) noexcept {
    BitString taken(std::move(other));
    swap(taken);
    return *this;
}

void BitString::assign(BitView bits) {
    if (bits.size > std::numeric_limits<std::uint32_t>::max()) {
        throw std::length_error("a BitString holds fewer than 2^32 bits");
    }
    const std::size_t bytes = (bits.size + 63) / 64 * 8;
    if (bytes > capacity_bytes_) {
        // `bits` is larger than this string, so it cannot point into the buffer that is freed.
        auto* const larger = new std::uint8_t[bytes];
        if (on_heap()) delete[] storage_.heap;
        storage_.heap = larger;
        capacity_bytes_ = static_cast<std::uint32_t>(bytes);
    }
    std::uint8_t* const out = on_heap() ? storage_.heap : storage_.local.data();
    for (std::size_t done = 0; done < bits.size; done += 64) {
        const auto count = static_cast<unsigned>(std::min<std::size_t>(64, bits.size - done));
        store_word(out + (done / 8), bits.load(done, count));
    }
    size_ = static_cast<std::uint32_t>(bits.size);
}

void BitString::swap(BitString& other) noexcept {
    std::swap(storage_, other.storage_);
    std::swap(size_, other.size_);
    std::swap(capacity_bytes_, other.capacity_bytes_);
}

}  // namespace sheaf::detail
