#pragma once

#include "read/guid_names.hpp"
#include "read/record.hpp"
#include "terminal.hpp"

#include <cstddef>

namespace sheaf::trace {

/// Prints each span of a bunch with its bits, in the order in which they were written.
void print_bits(const Record& record, const GuidNames& names, std::size_t max_value_bytes, Terminal& terminal);

}  // namespace sheaf::trace
