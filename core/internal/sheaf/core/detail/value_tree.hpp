#pragma once

#include <sheaf/core/base/value.hpp>
#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/detail/property.hpp>
#include <sheaf/core/export.hpp>

namespace sheaf::detail {

/// Chooses how a reference appears in a `Value`.
using ReferenceNamer = FunctionRef<Value(const AnchorPtr&)>;

/// Builds a `Value` from what `write` writes, with its numbers rounded to the formats.
SHEAF_CORE_API Value to_value(FunctionRef<void(ValueWriter&)> write, ReferenceNamer name_reference,
                              InnerFormats formats = {});

/// A member's live value, as quantised for the wire. A map is a list of `[key, value]` pairs.
SHEAF_CORE_API Value to_value(const Property& property, const Object& object, ReferenceNamer name_reference);

/// The double that prints as the float does: 0.1, not 0.10000000149.
double widen_as_printed(float value);

}  // namespace sheaf::detail
