#pragma once

#include <sheaf/core/base/result.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::trace {

/// A question for `why`, as its user wrote it.
struct WhyQuery {
    std::string subject;  ///< An object, or `OBJECT.NAME` for one of its properties or calls.
    std::string client;   ///< It may be empty if the trace has only one.
    std::uint64_t last_tick = UINT64_MAX;
    bool json = false;
};

/// Reads the words that follow `why` on a console, as in `shrine.pray --client ada --at 90`. Double quotes group words.
Result<WhyQuery> parse_why_query(std::string_view line);

/// The lines that `sheaf-trace why` prints for this trace, with no line break at the end. They are safe to print.
Result<std::string> answer_why(std::string_view server_trace, const WhyQuery& query);

}  // namespace sheaf::trace
