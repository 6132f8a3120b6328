#pragma once

#include "read/guid_names.hpp"
#include "read/record.hpp"

#include <string>

namespace sheaf::trace {

/// The record as a line of a trace, with a `path` on the bunch, each export and block, or the event, where it is known.
std::string json_with_paths(Record record, const GuidNames& names);

/// Adds to a header that records are left out, so that `check` and `diff` do not miss them.
void mark_as_excerpt(Value& header);

}  // namespace sheaf::trace
