#include "buffer_why.hpp"

#include <cstddef>
#include <cstdint>

namespace sheaf::program {
namespace {

/// Bounds the memory and the time of one answer. An older cause is still known by the decision that it left in force.
constexpr std::size_t max_evidence_bytes = std::size_t{16} << 20U;

}  // namespace

Result<std::string> answer_from_buffer(const detail::TraceBuffer& buffer, const trace::WhyQuery& query) {
    if (const std::uint64_t first = buffer.first_tick(); query.last_tick < first) {
        return Error{"tick " + std::to_string(query.last_tick) + " is not in the trace buffer, which starts at tick " +
                     std::to_string(first)};
    }
    detail::TraceQuery evidence{.max_bytes = max_evidence_bytes};
    if (query.last_tick != UINT64_MAX) evidence.until = query.last_tick;

    // Without the other clients' packets, the same bytes reach much further back. A filter cannot name every player,
    // such as one in split screen, so a failure is not final.
    const Result<detail::TraceFilter> filter = detail::TraceFilter::parse("conn=" + query.client);
    if (filter && query.client.find(',') == std::string::npos) {
        detail::TraceQuery narrowed = evidence;
        narrowed.filter = *filter;
        if (Result<std::string> answer = trace::answer_why(buffer.read(narrowed).text, query)) return answer;
    }
    return trace::answer_why(buffer.read(evidence).text, query);
}

Result<detail::WhyTask> parse_console_why(std::string_view question) {
    const Result<trace::WhyQuery> parsed = trace::parse_why_query(question);
    if (!parsed) return Error{parsed.error()};
    return detail::WhyTask(
        [query = *parsed](const detail::TraceBuffer& buffer) { return answer_from_buffer(buffer, query); });
}

}  // namespace sheaf::program
