#pragma once

#include <sheaf/core/object/object.hpp>

#include <string_view>

namespace sheaf::detail {

/// The object directly inside `outer` that has this stable name, or null. A level or a world is never found this way:
/// each visit has the same names, so those two are known by their GUIDs alone.
Object* find_by_stable_name(const Object& outer, std::string_view name);

}  // namespace sheaf::detail
