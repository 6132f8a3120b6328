#pragma once

#include "values/referrer_index.hpp"
#include "wire/field_codec.hpp"

#include <sheaf/core/base/value.hpp>

namespace sheaf::detail {

// Values as a trace gives them. A reference appears as its GUID.

/// A short number is completed from the values in `held`. It appears as null if there are none.
Value field_to_value(const ClassLayout& layout, const Field& field, const ObjectCopy* held);
/// The chosen properties of a snapshot. A container is only its size.
Value::Record committed_values(const ObjectCopy& copy, FunctionRef<bool(std::size_t)> is_chosen);

}  // namespace sheaf::detail
