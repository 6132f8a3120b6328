#pragma once

#include <sheaf/observers/trace_record.hpp>
#include <sheaf/readers/export.hpp>

#include <optional>
#include <string>

namespace sheaf::detail {

/// The reverse of `bunch_record`. It ignores members that it does not know. On a mistake it gives nothing and sets
/// `error`.
[[nodiscard]] SHEAF_READERS_API std::optional<TracedBunch> read_bunch_record(Value record, std::string& error);

}  // namespace sheaf::detail
