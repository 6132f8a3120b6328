#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace sheaf::detail {

static_assert(std::endian::native == std::endian::little, "a big-endian port must swap in load_word and store_word");

[[nodiscard]] constexpr std::size_t bytes_for_bits(std::size_t bits) {
    return (bits + 7) / 8;
}

/// The lowest `bits` (0 to 64) of `value`.
[[nodiscard]] constexpr std::uint64_t low_bits(std::uint64_t value, unsigned bits) {
    return bits < 64 ? value & ((std::uint64_t{1} << bits) - 1) : value;
}

[[nodiscard]] inline std::uint64_t load_word(const std::uint8_t* from) {
    std::uint64_t word = 0;
    std::memcpy(&word, from, sizeof word);
    return word;
}

inline void store_word(std::uint8_t* to, std::uint64_t word) {
    std::memcpy(to, &word, sizeof word);
}

/// Reads `bits` (0 to 64) at bit `position`. Touches no byte past the one that holds bit `end - 1`.
[[nodiscard]] inline std::uint64_t load_bits(const std::uint8_t* data, std::size_t position, unsigned bits,
                                             std::size_t end) {
    const std::size_t first = position / 8;
    const unsigned shift = position % 8;
    std::uint64_t word = 0;
    if (first + 8 <= bytes_for_bits(end)) [[likely]] {
        word = load_word(data + first) >> shift;
        if (shift + bits > 64) word |= std::uint64_t{data[first + 8]} << (64 - shift);
    } else if (bits != 0) {
        for (std::size_t byte = bytes_for_bits(position + bits); byte > first;) word = (word << 8) | data[--byte];
        word >>= shift;
    }
    return low_bits(word, bits);
}

/// Maps 0, -1, 1, -2, ... to 0, 1, 2, 3, ..., so that small values of either sign stay small.
[[nodiscard]] constexpr std::uint64_t zigzag(std::int64_t value) {
    return (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
}

[[nodiscard]] constexpr std::int64_t unzigzag(std::uint64_t value) {
    return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
}

/// The varint order of a string's length.
inline constexpr unsigned string_length_order = 3;

}  // namespace sheaf::detail
