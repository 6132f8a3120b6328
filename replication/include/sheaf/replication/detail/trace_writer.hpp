#pragma once

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/base/net_mode.hpp>
#include <sheaf/replication/detail/trace_record.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// The `format` in a trace's header. It rises only when an older reader would misread the trace.
inline constexpr std::uint64_t trace_format = 1;

/// What a trace's first line says, besides the format and Sheaf's version.
struct TraceHeader {
    NetRole role = NetRole::authority;
    double tick_rate = 0;        ///< In Hz. Zero, which is left out, if a client never learned it.
    std::uint32_t protocol = 0;  ///< The version of the wire format. Zero is left out.
    std::string client{};        ///< A proxy's player name.
};

/// Writes a trace as JSON Lines.
class TraceWriter final : public TraceSink {
public:
    /// Keeps the trace in memory, for `lines`.
    explicit TraceWriter(TraceHeader header);
    /// Replaces the file. Throws `std::runtime_error` with one line that names the file and the cause.
    /// If a write fails later, `log` gets one warning and the trace stops.
    TraceWriter(TraceHeader header, const std::string& file, Log log);
    TraceWriter(const TraceWriter&) = delete;
    TraceWriter& operator=(const TraceWriter&) = delete;
    ~TraceWriter();

    /// A proxy writes it only ahead of its first record, or at destruction, so it can add what the handshake tells it.
    TraceHeader& header() { return header_; }

    void bunch(const TracedBunch& bunch) override;
    void event(std::uint64_t tick, std::string_view name, const Value::Record& fields) override;
    /// Call it at the end of each tick, so that a crash loses at most that tick.
    void flush();

    /// The trace so far, without line endings. Empty if it goes to a file.
    const std::vector<std::string>& lines() const;

private:
    class Output;

    void write_header();
    void write(const Value& record);

    TraceHeader header_;
    bool header_written_ = false;
    std::unique_ptr<Output> output_;
};

}  // namespace sheaf::detail
