#pragma once

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/base/net_mode.hpp>
#include <sheaf/observers/export.hpp>
#include <sheaf/observers/trace_filter.hpp>
#include <sheaf/observers/trace_record.hpp>
#include <sheaf/observers/trace_sink.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// The `format` in a trace's header. It rises only when an older reader would misread the trace.
inline constexpr std::uint64_t trace_format = 1;

/// What a trace's first line says, besides the format and Sheaf's version.
struct TraceHeader {
    NetRole role = NetRole::authority;
    double tick_rate = 0;                     ///< In Hz. Zero, which is left out, if a client never learned it.
    std::uint32_t protocol = 0;               ///< The version of the wire format. Zero is left out.
    std::string client{};                     ///< A proxy's player name.
    std::optional<std::uint64_t> began_at{};  ///< The tick, if that is in mid-match.
};

/// What the log says when a trace can no longer be written.
[[nodiscard]] SHEAF_OBSERVERS_API std::string trace_stop_warning(const std::string& cause);

/// Writes a trace as JSON Lines. It must stay on one thread at a time.
class SHEAF_OBSERVERS_API TraceWriter final : public TraceSink {
public:
    /// Keeps the trace in memory, for `lines`.
    explicit TraceWriter(TraceHeader header);
    /// Hands each line to `take`, without its line ending.
    TraceWriter(TraceHeader header, std::function<void(std::string_view)> take);
    /// Replaces the file, and compresses it if its name ends in `.zst`.
    /// Throws `std::runtime_error` with one line that names the file and the cause.
    /// If a write fails later, `log` gets one warning and the trace stops.
    TraceWriter(TraceHeader header, const std::string& file, Log log);
    /// The same with a function that gets the cause.
    TraceWriter(TraceHeader header, const std::string& file, std::function<void(const std::string&)> on_failure);
    TraceWriter(const TraceWriter&) = delete;
    TraceWriter& operator=(const TraceWriter&) = delete;
    ~TraceWriter();

    /// A proxy's header is written with its first record, or at destruction, so the handshake can still add to it.
    TraceHeader& header() { return header_; }

    void bunch(const TracedBunch& bunch);
    /// Call it after the packet's bunches.
    void packet(const TracedPacket& packet);
    void record(std::string_view type, std::uint64_t tick, const Value::Record& fields) override;
    /// Counts records that the filter would leave out, for a caller that has spared itself making them.
    void omit(std::uint64_t tick, std::uint64_t records);

    /// The header names the filter if no record came before. Describe what exists afterwards, so that it learns.
    void set_filter(TraceFilter filter) { filter_ = std::move(filter); }
    const TraceFilter& filter() const { return filter_; }
    /// Notes that records stop or go on from here.
    void note_switch(std::uint64_t tick, bool is_on);
    /// Notes that the ticks from `first` to `last` are missing, since the writer fell behind, and that records go on.
    void note_gap(std::uint64_t first, std::uint64_t last, std::uint64_t next);
    /// Call it at the end of each tick, so that a crash loses at most that tick.
    void flush();
    /// Whether a write has failed. The next `flush` closes the file, so that deleting it frees its space.
    bool has_stopped() const;

    /// The trace so far, without line endings. Empty unless it is kept in memory.
    const std::vector<std::string>& lines() const;

private:
    class Output;

    /// The bits of the latest packet's bunches.
    struct Tally {
        bool sent = false;
        std::uint32_t connection = 0;
        std::uint64_t packet = 0;
        std::size_t kept = 0;
        std::size_t filtered = 0;
    };

    Tally& tally_of(bool sent, std::uint32_t connection, std::uint64_t packet);
    /// Counts the record as omitted unless `is_kept`. Returns whether to write it.
    bool admit(bool is_kept, std::uint64_t tick);
    void write_omitted();
    void write_switch(std::uint64_t tick, bool is_on, std::string_view reason);
    void write(std::string_view type, std::uint64_t tick, const Value::Record& fields);
    void write_header();
    void write(const Value& record);

    TraceHeader header_;
    TraceFilter filter_;
    Tally tally_;
    std::uint64_t omitted_ = 0;
    std::uint64_t omitted_at_ = 0;
    bool header_written_ = false;
    std::unique_ptr<Output> output_;
};

}  // namespace sheaf::detail
