#pragma once

#include <sheaf/core/base/log.hpp>
#include <sheaf/observers/export.hpp>
#include <sheaf/observers/trace_buffer.hpp>
#include <sheaf/observers/trace_writer.hpp>
#include <sheaf/replication/detail/authority.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace sheaf::detail {

/// A server's tracing. It records the authority's events in a journal for as long as a writer or the live buffer wants
/// them, and costs nothing otherwise. Only the tick's thread may call it.
class SHEAF_OBSERVERS_API AuthorityTrace {
public:
    struct Options {
        TraceHeader header;
        std::size_t max_bytes = 0;  ///< For the journal's frames.
        /// If false, each tick is decoded and written before `end_tick` returns, so that none is ever left out.
        bool uses_threads = false;
    };

    /// It only warns through `log` on the tick's thread.
    AuthorityTrace(Options options, Log log);
    AuthorityTrace(const AuthorityTrace&) = delete;
    AuthorityTrace& operator=(const AuthorityTrace&) = delete;
    /// Waits until all is written. The authority must have been destroyed, unless `watch` was never called.
    ~AuthorityTrace();

    /// Call it once. What `start_writing` and `keep_buffer` have asked for by then gets the whole match.
    void watch(Authority& authority);
    /// These two enclose a reload.
    void suspend();
    void resume();

    /// The log to give a writer, which may report its failure on another thread.
    [[nodiscard]] Log writer_log() const;
    /// From now on only this may use the writer, until `has_writer` is false.
    void start_writing(TraceWriter& writer, std::uint64_t tick);
    /// It becomes false once a write has failed.
    [[nodiscard]] bool has_writer() const;
    void switch_writing(bool is_on, std::uint64_t tick);
    void set_filter(TraceFilter filter, std::uint64_t tick);

    /// Zero drops the buffer.
    void keep_buffer(std::size_t ticks, std::uint64_t tick);
    /// Null while there is none.
    [[nodiscard]] std::shared_ptr<const TraceBuffer> buffer() const;

    void end_tick();
    /// As `end_tick`, and waits until all is written.
    void drain();

private:
    class Parts;

    std::unique_ptr<Parts> parts_;
};

}  // namespace sheaf::detail
