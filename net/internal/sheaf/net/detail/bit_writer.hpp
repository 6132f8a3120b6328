#pragma once

#include <sheaf/net/detail/always_inline.hpp>
#include <sheaf/net/detail/bit_view.hpp>
#include <sheaf/net/detail/bit_words.hpp>
#include <sheaf/net/export.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// How many bits `BitWriter::write_varint` takes.
[[nodiscard]] constexpr unsigned varint_bits(std::uint64_t value, unsigned order = 0) {
    const std::uint64_t head = (value >> order) + 1;
    const unsigned zeros = head == 0 ? 64 : 63 - static_cast<unsigned>(std::countl_zero(head));
    return (2 * zeros) + 1 + order;
}

/// A few bits in a word, which can be joined to others and written at once. Above 64 bits only `size` is valid.
struct BitCode {
    static constexpr unsigned too_long = 65;

    std::uint64_t bits = 0;
    unsigned size = 0;

    [[nodiscard]] constexpr bool fits() const { return size <= 64; }
    [[nodiscard]] constexpr BitCode then(BitCode next) const {
        return {.bits = bits | (next.bits << (size % 64)), .size = size + next.size};
    }
};

/// What `BitWriter::write_varint` writes.
[[nodiscard]] SHEAF_ALWAYS_INLINE constexpr BitCode varint_code(std::uint64_t value, unsigned order = 0) {
    const unsigned size = varint_bits(value, order);
    if (size > 64) return {.size = size};
    const unsigned zeros = (size - order) / 2;
    const std::uint64_t tail = low_bits((value >> order) + 1, zeros);
    return {.bits = low_bits(((((value << zeros) | tail) << 1) | 1) << zeros, size), .size = size};
}

/// Appends bits to a buffer that grows as needed and never shrinks, least significant bit first.
class SHEAF_NET_API BitWriter {
public:
    BitWriter() = default;
    BitWriter(const BitWriter&) = default;
    BitWriter& operator=(const BitWriter&) = default;
    BitWriter(BitWriter&& other) noexcept : buffer_(std::move(other.buffer_)), size_(std::exchange(other.size_, 0)) {}
    BitWriter& operator=(BitWriter&& other) noexcept {
        buffer_.swap(other.buffer_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~BitWriter() = default;

    /// Writes the lowest `bits` (0 to 64) of `value`.
    SHEAF_ALWAYS_INLINE void write(std::uint64_t value, unsigned bits) {
        if ((size_ / 8) + write_reach > buffer_.size()) [[unlikely]] {
            grow(bits);
        }
        value = low_bits(value, bits);
        std::uint8_t* const at = buffer_.data() + (size_ / 8);
        const unsigned shift = size_ % 8;
        size_ += bits;
        store_word(at, *at | (value << shift));
        at[8] = static_cast<std::uint8_t>((value >> 1) >> (63 - shift));
    }

    /// The code must satisfy `fits`.
    SHEAF_ALWAYS_INLINE void write(BitCode code) { write(code.bits, code.size); }

    SHEAF_ALWAYS_INLINE void write_bool(bool value) { write(value ? 1 : 0, 1); }

    /// Exp-Golomb of `order` (0 to 63). With `head = (value >> order) + 1` and n the index of its highest bit:
    /// n zeros, a one, the n bits of `head` below that bit, then the lowest `order` bits of `value`.
    void write_varint(std::uint64_t value, unsigned order = 0) {
        const BitCode code = varint_code(value, order);
        if (code.fits()) [[likely]] {
            write(code.bits, code.size);
        } else {
            write_long_varint(value, order);
        }
    }

    /// The zigzag of `value` as a varint.
    void write_signed(std::int64_t value, unsigned order = 0) { write_varint(zigzag(value), order); }

    /// The length as a varint of order 3, then the bytes.
    void write_string(std::string_view text);

    /// `bits` may be part of this writer's own content.
    SHEAF_ALWAYS_INLINE void append(BitView bits) {
        if (bits.size <= 64) {
            const auto count = static_cast<unsigned>(bits.size);
            write(bits.load(0, count), count);
        } else {
            append_long(bits);
        }
    }

    /// Keeps only the first `bits`. Does nothing if there are no more than that.
    void truncate(std::size_t bits) {
        if (bits >= size_) return;
        size_ = bits;
        buffer_[bits / 8] = static_cast<std::uint8_t>(low_bits(buffer_[bits / 8], bits % 8));
    }

    void clear() { truncate(0); }

    /// In bits.
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    /// Valid until the next write.
    [[nodiscard]] BitView view() const { return {.data = buffer_.data(), .offset = 0, .size = size_}; }
    /// Padded with zeros to a whole byte. Valid until the next write.
    [[nodiscard]] std::span<const std::uint8_t> bytes() const { return {buffer_.data(), bytes_for_bits(size_)}; }

private:
    /// A write stores this many bytes, whatever its size.
    static constexpr std::size_t write_reach = 9;

    void grow(std::size_t more_bits);
    void write_long_varint(std::uint64_t value, unsigned order);
    void append_long(BitView bits);

    // The byte that holds bit `size_` is zero from that bit up. Later bytes may hold anything.
    std::vector<std::uint8_t> buffer_;
    std::size_t size_ = 0;
};

}  // namespace sheaf::detail
