#include "oracle/markers.hpp"

#include <array>
#include <cstddef>

namespace sim {
namespace {

constexpr std::uint64_t marker_tag = 0xC59DB3;
constexpr unsigned tag_bits = 24;
constexpr unsigned number_bits = 20;

/// A marker's second byte in the packet holds only bits of the tag. For each value, the shifts that would give it.
constexpr std::array<std::uint8_t, 256> shifts_by_second_byte = [] {
    std::array<std::uint8_t, 256> shifts{};
    for (unsigned shift = 0; shift < 8; ++shift) {
        shifts[((marker_tag << shift) >> 8U) & 0xFFU] |= static_cast<std::uint8_t>(1U << shift);
    }
    return shifts;
}();

std::uint64_t bits_at(std::span<const std::uint8_t> bytes, std::size_t start, unsigned shift) {
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < 8; ++i) word |= std::uint64_t{bytes[start + i]} << (8 * i);
    if (shift == 0) return word;
    const std::uint64_t ninth = start + 8 < bytes.size() ? bytes[start + 8] : 0;
    return (word >> shift) | (ninth << (64 - shift));
}

}  // namespace

std::uint64_t make_marker(std::uint32_t number) {
    // The check keeps a marker that is cut short by the end of a packet from passing for another.
    const std::uint64_t check = ((number + 1ULL) * 0x9E3779B97F4A7C15ULL) >> (tag_bits + number_bits);
    return marker_tag | (std::uint64_t{number} << tag_bits) | (check << (tag_bits + number_bits));
}

std::uint32_t marker_number(std::uint64_t marker) {
    return static_cast<std::uint32_t>(marker >> tag_bits) & ((1U << number_bits) - 1);
}

void find_markers(std::span<const std::uint8_t> bytes, std::vector<std::uint32_t>& numbers) {
    for (std::size_t start = 0; start + 8 <= bytes.size(); ++start) {
        unsigned shifts = shifts_by_second_byte[bytes[start + 1]];
        for (unsigned shift = 0; shifts != 0; ++shift, shifts >>= 1U) {
            if ((shifts & 1U) == 0) continue;
            const std::uint64_t word = bits_at(bytes, start, shift);
            if (word == make_marker(marker_number(word))) numbers.push_back(marker_number(word));
        }
    }
}

}  // namespace sim
