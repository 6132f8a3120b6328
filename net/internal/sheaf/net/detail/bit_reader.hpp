#pragma once

#include <sheaf/net/detail/bit_view.hpp>
#include <sheaf/net/detail/bit_words.hpp>
#include <sheaf/net/export.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

namespace sheaf::detail {

/// Reads what a BitWriter wrote, from untrusted bits. A read that cannot be satisfied fails the reader. From then on
/// nothing remains and every read returns zero or empty, so one check of `failed` at the end is enough.
class SHEAF_NET_API BitReader {
public:
    explicit BitReader(BitView bits) : bits_(bits) {}
    explicit BitReader(std::span<const std::uint8_t> bytes)
        : bits_{.data = bytes.data(), .offset = 0, .size = bytes.size() * 8} {}

    /// Reads 0 to 64 bits; asking for more fails.
    std::uint64_t read(unsigned bits) {
        if (bits > remaining() || bits > 64) [[unlikely]] {
            fail();
            return 0;
        }
        const std::uint64_t value = bits_.load(position_, bits);
        position_ += bits;
        return value;
    }

    bool read_bool() { return read(1) != 0; }

    /// Fails on a code whose value does not fit 64 bits.
    std::uint64_t read_varint(unsigned order = 0) {
        const unsigned window = remaining() < 64 ? static_cast<unsigned>(remaining()) : 64;
        const std::uint64_t word = bits_.load(position_, window);
        const auto zeros = static_cast<unsigned>(std::countr_zero(word));
        if (order >= 64 || (2 * zeros) + 1 + order > window) [[unlikely]] {
            return read_long_varint(order);
        }
        position_ += (2 * zeros) + 1 + order;
        const std::uint64_t rest = word >> (zeros + 1);
        const std::uint64_t head = (std::uint64_t{1} << zeros) | low_bits(rest, zeros);
        return ((head - 1) << order) | low_bits(rest >> zeros, order);
    }

    /// A varint that is a length or an index. It fails if `std::size_t` would cut it short.
    std::size_t read_size(unsigned order = 0) {
        const std::uint64_t value = read_varint(order);
        if (!std::in_range<std::size_t>(value)) fail();
        return std::in_range<std::size_t>(value) ? static_cast<std::size_t>(value) : 0;
    }
    std::int64_t read_signed(unsigned order = 0) { return unzigzag(read_varint(order)); }

    /// Fails, without allocating, on a length above `max_bytes` or above what remains.
    std::string read_string(std::size_t max_bytes);

    /// Skips `bits` bits and returns a view of them, valid as long as the bytes being read.
    BitView read_view(std::size_t bits) {
        if (bits > remaining()) [[unlikely]] {
            fail();
            return {};
        }
        position_ += bits;
        return bits_.slice(position_ - bits, bits);
    }

    /// Bits read so far.
    [[nodiscard]] std::size_t position() const { return position_; }
    [[nodiscard]] std::size_t remaining() const { return bits_.size - position_; }

    /// For a caller that finds a value it cannot accept.
    void fail() {
        failed_ = true;
        bits_.size = position_;
    }
    [[nodiscard]] bool failed() const { return failed_; }

private:
    std::uint64_t read_long_varint(unsigned order);

    BitView bits_;
    std::size_t position_ = 0;
    bool failed_ = false;
};

}  // namespace sheaf::detail
