#pragma once

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/object/object.hpp>

#include <string_view>

namespace sheaf::detail {

/// The actor or subsystem whose channel carries a replicated object.
inline const Object& channel_head_of(const Object& object) {
    return object.outer()->is_replicated() ? channel_head_of(*object.outer()) : object;
}

}  // namespace sheaf::detail
