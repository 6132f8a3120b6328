#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace sim {

/// The marker of the server's call n has this number plus n. Those of values have lower numbers.
inline constexpr std::uint32_t first_call_marker = 1U << 19U;

/// A 64-bit pattern that encodes `number`, which is below 2^20, and is unlikely to occur in other data.
std::uint64_t make_marker(std::uint32_t number);
std::uint32_t marker_number(std::uint64_t marker);

/// Appends the number of each marker in `bytes`, at whatever bit it starts. It knows nothing of the wire format.
void find_markers(std::span<const std::uint8_t> bytes, std::vector<std::uint32_t>& numbers);

}  // namespace sim
