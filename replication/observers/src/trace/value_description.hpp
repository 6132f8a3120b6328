#pragma once

#include "values/referrer_index.hpp"
#include "wire/field_codec.hpp"

#include <sheaf/core/base/value.hpp>

namespace sheaf::detail {

// Values as a trace gives them. A reference appears as its GUID.

/// A short number is completed from the values in `held`. It appears as null if there are none.
Value field_to_value(const ClassLayout& layout, const Field& field, const ObjectCopy* held);
Value edit_to_value(const ContainerEdit& edit, FieldKind kind, FunctionRef<Value(const ElementUpdate&)> value_of);

}  // namespace sheaf::detail
