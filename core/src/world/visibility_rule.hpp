#pragma once

#include <sheaf/core/object/object.hpp>
#include <sheaf/core/property/visibility.hpp>

namespace sheaf::detail {

/// As `Actor::set_subobject_visibility`, for a subobject of any outer.
void set_visibility_rule(Object& subobject, VisibilityRule rule);

}  // namespace sheaf::detail
