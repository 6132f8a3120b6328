#pragma once

#include <sheaf/core/object/object.hpp>

#include <string_view>

namespace sheaf::detail {

/// The object directly inside `outer` that has this stable name, or null. A level or a world is never found this way:
/// each visit has the same names, so those two are known by their GUIDs alone.
Object* find_by_stable_name(const Object& outer, std::string_view name);

/// The actor or subsystem whose channel carries a replicated object.
inline const Object& channel_head_of(const Object& object) {
    return object.outer()->is_replicated() ? channel_head_of(*object.outer()) : object;
}

}  // namespace sheaf::detail
