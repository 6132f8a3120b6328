#pragma once

#include <sheaf/testing/detail/dice.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace sim {

using sheaf::detail::simulation::Dice;
using sheaf::detail::simulation::scramble;

/// A hash that is the same on every platform, which `std::hash` is not.
inline std::uint64_t hash_bytes(std::string_view bytes) {
    static_assert(std::endian::native == std::endian::little, "the words below are read as little-endian");
    std::uint64_t hash = scramble(bytes.size());
    for (std::size_t at = 0; at < bytes.size(); at += sizeof hash) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
        hash = scramble(hash + word);
    }
    return hash;
}

}  // namespace sim
