#pragma once

#include <sheaf/observers/export.hpp>
#include <sheaf/observers/trace_writer.hpp>
#include <sheaf/replication/detail/observer.hpp>

#include <memory>

namespace sheaf::detail {

/// The observer that turns a client's events into a trace's records. The writer must outlive it. A server's side is
/// `AuthorityTrace`.
SHEAF_OBSERVERS_API std::unique_ptr<ProxyObserver> make_proxy_tracer(TraceWriter& trace);

/// `state` is `joined` or `left`. `is_late` marks it as older than the trace.
SHEAF_OBSERVERS_API void trace_connection(TraceSink& trace, std::uint64_t tick, std::uint32_t connection,
                                          std::string_view name, std::string_view state, bool is_late = false);

}  // namespace sheaf::detail
