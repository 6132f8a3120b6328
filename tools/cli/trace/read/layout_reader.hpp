#pragma once

#include "read/record.hpp"

#include <string>

namespace sheaf::trace {

/// Fills the record's `wire` and `body` from a bunch's JSON, out of which it moves them. A mistake sets `error`.
void read_layouts(Value& json, Record& record, std::string& error);

}  // namespace sheaf::trace
