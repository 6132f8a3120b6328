#pragma once

#include "read/guid_names.hpp"
#include "read/record.hpp"

#include <string>

namespace sheaf::trace {

/// The record as a line of a trace, with a `path` on the bunch, each export and block, or the event, where it is known.
std::string json_with_paths(Record record, const GuidNames& names);

}  // namespace sheaf::trace
