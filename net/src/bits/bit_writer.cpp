#include <sheaf/net/detail/bit_writer.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

void BitWriter::write_string(std::string_view text) {
    write_varint(text.size(), string_length_order);
    append({.data = reinterpret_cast<const std::uint8_t*>(text.data()), .offset = 0, .size = text.size() * 8});
}

void BitWriter::grow(std::size_t more_bits) {
    constexpr std::size_t smallest_buffer = 64;
    buffer_.resize(std::max({((size_ + more_bits) / 8) + write_reach, buffer_.size() * 2, smallest_buffer}));
}

void BitWriter::write_long_varint(std::uint64_t value, unsigned order) {
    const unsigned zeros = (varint_bits(value, order) - order) / 2;
    write(0, zeros);
    write(1, 1);
    write((value >> order) + 1, zeros);
    write(value, order);
}

void BitWriter::append_long(BitView bits) {
    std::vector<std::uint8_t> outgrown;  // Outlives the copy, because `bits` may point into it.
    if (((size_ + bits.size) / 8) + write_reach > buffer_.size()) {
        outgrown = buffer_;
        outgrown.swap(buffer_);
        grow(bits.size);
    }

    // Once the output is at a byte boundary, each word is one load and one store.
    std::size_t done = (8 - (size_ % 8)) % 8;
    write(bits.load(0, static_cast<unsigned>(done)), static_cast<unsigned>(done));
    std::uint8_t* out = buffer_.data() + (size_ / 8);
    size_ += bits.size - done;
    for (; bits.size - done >= 64; done += 64, out += 8) store_word(out, bits.load(done, 64));
    store_word(out, bits.load(done, static_cast<unsigned>(bits.size - done)));
}

}  // namespace sheaf::detail
