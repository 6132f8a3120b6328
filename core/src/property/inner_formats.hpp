#pragma once

#include <sheaf/core/detail/property.hpp>

namespace sheaf::detail {

/// Makes the quantisers and signatures of the property's inner formats. Throws `std::invalid_argument` for options
/// that are invalid, and for a format that would have no effect.
void finish_inner_formats(Property& property);

}  // namespace sheaf::detail
