#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/host/export.hpp>
#include <sheaf/observers/trace_writer.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Where a host's trace and its final dump go. An empty file name means nowhere.
class SHEAF_HOST_API HostFiles {
public:
    /// Throws `std::invalid_argument` for a file that cannot be written or a bad filter. It changes no file, so that a
    /// host that then fails to start destroys nothing.
    HostFiles(std::string trace_file, std::string dump_file, std::string_view trace_filter = {});

    /// Throws as above if that file is also the trace, the dump or another protected one, now or when a trace starts
    /// later. `what` is for the message, as in `replay`.
    void protect(std::string what, std::string file);

    /// Starts the trace: in `given` if there is one, else in the file. Throws as above.
    void open_trace(TraceWriter* given, const TraceHeader& header, const Log& log);
    /// Starts a trace in mid-match, for a host that has none. Throws as above.
    void open_trace(const std::string& file, const TraceHeader& header, const Log& log);
    /// For a trace that opens later.
    void set_trace_filter(TraceFilter filter) { filter_ = std::move(filter); }
    /// Throws as above unless one more trace can go to that file, beside the one that is open.
    void check_further_trace(const std::string& file) const;
    /// Null if there is none.
    TraceWriter* trace() const { return trace_; }
    void flush_trace() const;
    /// Detach the trace from its sources first. Another can then be opened.
    void close_trace();

    /// Writes what `dump` returns. Without a dump file, it does not call it.
    Result<void> write_dump(FunctionRef<std::string()> dump) const;

private:
    void check_files(const std::string& trace_file) const;

    TraceFilter filter_;
    std::string trace_file_;
    std::string dump_file_;
    std::vector<std::pair<std::string, std::string>> protected_files_;  ///< What each is, and its name.
    std::unique_ptr<TraceWriter> own_trace_;
    TraceWriter* trace_ = nullptr;
};

}  // namespace sheaf::detail
