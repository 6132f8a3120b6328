#pragma once

#include "wire/bunch_codec.hpp"
#include "wire/content.hpp"

#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

/// Stands for all that the next bunch in a packet may take from one, and zero for nothing. That of a plain bunch is its
/// shape, from `ContentWriter::finish`. A shape's two lowest bits are never both zero, which leaves those keys to
/// opens and closes.
using BunchKey = std::uint64_t;

constexpr BunchKey key_of_open(const LastOpen& open) {
    return (open.actor.value * audience_count + open.audience) << 3U;
}
constexpr BunchKey key_of_close(CloseReason reason) {
    return 0b100U | static_cast<BunchKey>(reason) << 3U;
}

/// A whole bunch, less its channel, that is the same for every connection.
struct ReadyBunch {
    BitView whole;
    BitView shortened;  ///< The same as a repeat or a sibling, for the place after a bunch with the key `follows`.
    BunchKey follows = 0;
    BunchKey key = 0;

    const BitView& after(BunchKey last) const { return follows != 0 && follows == last ? shortened : whole; }
};

/// Where a `ReadyBunch` lies in an encoder's arena, which may move as it grows.
struct BunchPlace {
    BunchKey key = 0;
    BunchKey follows = 0;
    std::size_t start = 0;
    std::uint32_t whole_bits = 0;
    std::uint32_t shortened_bits = 0;  ///< These follow the others.
};

/// A close with no state and no calls.
const ReadyBunch& bare_close(CloseReason reason);

}  // namespace sheaf::detail
