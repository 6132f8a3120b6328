#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/observers/export.hpp>
#include <sheaf/observers/trace_filter.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace sheaf::detail {

class TraceJournal;

/// A place in a `TraceBuffer`, between two ticks. Later places are higher.
using TraceCursor = std::uint64_t;

struct TraceQuery {
    /// The `next` of an earlier excerpt, to get only what has happened since. Nothing asks for a whole trace.
    std::optional<TraceCursor> after{};
    /// About the most text to return, though never less than one tick. A whole trace then leaves out its oldest ticks.
    std::size_t max_bytes = std::size_t{32} << 20U;
    /// What it leaves out is mostly not decoded either. Give the same one with each cursor.
    TraceFilter filter{};
    /// A whole trace ends with this tick, or else with the oldest that is kept. Nothing means the newest.
    std::optional<std::uint64_t> until{};
};

struct TraceExcerpt {
    /// JSON Lines, as in a trace's file.
    std::string text;
    /// It starts with a header and describes all that exists at its first tick, so it replaces what the reader has. A
    /// query with a cursor gets such a one if what follows the cursor is no longer kept, or is more than `max_bytes`.
    bool is_whole = false;
    TraceCursor next = 0;
    /// Those of its first and last records. If nothing is new, both are the newest tick.
    std::uint64_t first_tick = 0;
    std::uint64_t last_tick = 0;
};

/// The last minutes of a server's trace, in memory and not yet decoded.
///
/// Any thread may call any function at any time, even after the server has been destroyed. The caller's thread does the
/// decoding. It holds up no tick, runs no code of the game's, and touches no object.
class SHEAF_OBSERVERS_API TraceBuffer {
public:
    explicit TraceBuffer(std::shared_ptr<TraceJournal> journal);
    TraceBuffer(const TraceBuffer&) = delete;
    TraceBuffer& operator=(const TraceBuffer&) = delete;
    ~TraceBuffer();

    [[nodiscard]] TraceExcerpt read(const TraceQuery& query = {}) const;
    /// Writes all that it holds as a trace, compressed if the name ends in `.zst`. The excerpt has the ticks, and no
    /// text.
    [[nodiscard]] Result<TraceExcerpt> write_to(const std::string& file, const TraceFilter& filter = {}) const;
    /// The place after the newest tick. It is cheap, so a reader can poll it.
    [[nodiscard]] TraceCursor end() const;
    /// The oldest tick that it holds. It is cheap too.
    [[nodiscard]] std::uint64_t first_tick() const;

private:
    class Readers;

    /// Nothing if the reader must start afresh.
    [[nodiscard]] std::optional<TraceExcerpt> read_after(TraceCursor cursor, const TraceQuery& query) const;

    std::shared_ptr<TraceJournal> journal_;
    std::unique_ptr<Readers> readers_;
};

}  // namespace sheaf::detail
