#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/host/export.hpp>
#include <sheaf/observers/trace_writer.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// Where a host's trace and its final dump go. An empty file name means nowhere.
class SHEAF_HOST_API HostFiles {
public:
    /// Throws `std::invalid_argument` for a file that cannot be written or a bad filter. It changes no file, so that a
    /// host that then fails to start destroys nothing.
    HostFiles(std::string trace_file, std::string dump_file, std::string_view trace_filter = {});

    /// Throws as above if the trace or the dump would overwrite that file, now or when a trace starts later.
    void protect_replay(std::string file);

    /// Starts the trace: in `given` if there is one, else in the file. Throws as above.
    void open_trace(TraceWriter* given, const TraceHeader& header, const Log& log);
    /// Starts a trace in mid-match, for a host that has none. Throws as above.
    void open_trace(const std::string& file, const TraceHeader& header, const Log& log);
    /// For the trace that is open, or for one that opens later.
    void set_trace_filter(TraceFilter filter);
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
    std::string replay_file_;
    std::unique_ptr<TraceWriter> own_trace_;
    TraceWriter* trace_ = nullptr;
};

}  // namespace sheaf::detail
