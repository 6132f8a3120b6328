#pragma once

#include <sheaf/observers/trace_record.hpp>

#include <string>

namespace trace_tests {

sheaf::Value natural(std::uint64_t number);
sheaf::Value text(const std::string& content);

/// Tick 1: opens GameState #4, with the component #6 and its subsystem #8.
sheaf::detail::TracedBunch opening_bunch();
/// A client's trace, in 7 lines: the header, that bunch, #8's creation, an ack at tick 2, an update of #8 at tick 3,
/// a loss at tick 4 and the close at tick 5.
std::string sample_trace();

}  // namespace trace_tests
