#pragma once

#include "world/engine_parts.hpp"

#include <sheaf/core/detail/net_view.hpp>

#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

inline std::uint64_t dirty_bit_of(std::size_t property) {
    return std::uint64_t{1} << (property % 64);
}

inline void mark_property_dirty(Object& object, std::size_t property) {
    const NetView view(object);
    const bool was_clean = view.dirty_bits() == 0;
    view.mark_dirty(dirty_bit_of(property));
    if (was_clean && view.record() != nullptr) driver_of(object)->object_changed(object);
}

}  // namespace sheaf::detail
