#pragma once

#include <sheaf/core/base/value.hpp>

#include <cstddef>
#include <string>

namespace sheaf::trace {

/// A value for people to read, as in `{name: "ada", at: [1, 2.5]}`. It is safe to print.
/// Past about `max_bytes`, strings, lists and records end with a count of what is left out.
std::string value_text(const Value& value, std::size_t max_bytes);

}  // namespace sheaf::trace
