#pragma once

#include <sheaf/observers/export.hpp>
#include <sheaf/observers/trace_writer.hpp>
#include <sheaf/replication/detail/observer.hpp>

#include <memory>

namespace sheaf::detail {

// A tracer is the observer that turns one side's events into a trace's records. The writer must outlive it.

/// `is_late` says that the match has begun. The tracer then starts by describing what it has missed.
SHEAF_OBSERVERS_API std::unique_ptr<AuthorityObserver> make_authority_tracer(TraceWriter& trace, bool is_late);
SHEAF_OBSERVERS_API std::unique_ptr<ProxyObserver> make_proxy_tracer(TraceWriter& trace);

/// `state` is `joined` or `left`.
SHEAF_OBSERVERS_API void trace_connection(TraceWriter& trace, std::uint64_t tick, std::uint32_t connection,
                                          std::string_view name, std::string_view state, bool is_late = false);

}  // namespace sheaf::detail
