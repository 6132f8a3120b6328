#pragma once

#include <sheaf/core/property/visibility.hpp>

#include <cstdint>

namespace sheaf::detail {

/// What a connection is to an actor. There are only four kinds, so nearly all connections share their bunches.
using Audience = std::uint8_t;
inline constexpr Audience owner_audience = 1;
inline constexpr Audience group_audience = 2;
inline constexpr unsigned audience_count = 4;

/// One bit for each audience.
using AudienceSet = std::uint8_t;
inline constexpr AudienceSet all_audiences = 0b1111;

constexpr bool includes(AudienceSet set, Audience audience) {
    return ((set >> audience) & 1) != 0;
}

constexpr AudienceSet audiences_of(Visibility visibility) {
    switch (visibility) {
        case Visibility::owner_only: return 0b1010;
        case Visibility::skip_owner: return 0b0101;
        case Visibility::group_only: return 0b1100;
        case Visibility::everyone: break;
    }
    return all_audiences;
}

}  // namespace sheaf::detail
