#pragma once

#include <cstdint>

namespace sheaf::detail {

enum class CloseReason : std::uint8_t { none, destroyed, irrelevant, travel };

enum class BlockKind : std::uint8_t {
    update,  ///< Also the actor's own block, even in an open.
    create,  ///< A subobject that the client constructs.
    bind,    ///< A default subobject, which the client already has.
    remove,
};

}  // namespace sheaf::detail
