#pragma once

#include <cstdint>

namespace sheaf::bench {

/// Uniform below `bound`, by SplitMix64. The standard's distributions differ between libraries, and its engines
/// would cost a visible share of the measured time.
template <class Number>
Number draw(std::uint64_t& state, std::uint32_t bound) {
    std::uint64_t mixed = state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return static_cast<Number>(((mixed >> 32U) * bound) >> 32U);
}

}  // namespace sheaf::bench
