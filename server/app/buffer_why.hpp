#pragma once

#include "why/answer.hpp"

#include <sheaf/observers/trace_buffer.hpp>
#include <sheaf/server/detail/server_access.hpp>

#include <string>
#include <string_view>

namespace sheaf::program {

/// Answers as `sheaf-trace why` would, from the ticks before the one that is asked about. It may take seconds, so the
/// tick's thread must not call it.
Result<std::string> answer_from_buffer(const detail::TraceBuffer& buffer, const trace::WhyQuery& query);

/// The console's `why`.
Result<detail::WhyTask> parse_console_why(std::string_view question);

}  // namespace sheaf::program
