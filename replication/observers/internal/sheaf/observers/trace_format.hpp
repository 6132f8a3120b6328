#pragma once

#include <sheaf/core/base/value.hpp>
#include <sheaf/observers/trace_record.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// `destroyed`, `irrelevant` or `travel`; empty for `none`.
std::string_view name_of(CloseReason reason);

/// The bunch as a trace's record.
Value bunch_record(const TracedBunch& bunch);
/// The reverse. It ignores members that it does not know. On a mistake it gives nothing and sets `error`.
[[nodiscard]] std::optional<TracedBunch> read_bunch_record(Value record, std::string& error);

}  // namespace sheaf::detail
