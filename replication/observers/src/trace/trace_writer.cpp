#include "json/report_values.hpp"
#include "trace/zstd_file_sink.hpp"

#include <sheaf/core/base/version.hpp>
#include <sheaf/observers/json.hpp>
#include <sheaf/observers/trace_record.hpp>
#include <sheaf/observers/trace_writer.hpp>

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/basic_file_sink.h>

#include <stdexcept>
#include <utility>

namespace sheaf::detail {
namespace {

class TraceLineSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
public:
    explicit TraceLineSink(std::function<void(std::string_view)> take) : take_(std::move(take)) {}

protected:
    void sink_it_(const spdlog::details::log_msg& message) override {
        take_({message.payload.data(), message.payload.size()});
    }
    void flush_() override {}

private:
    std::function<void(std::string_view)> take_;
};

spdlog::sink_ptr open_trace_file(const std::string& file) {
    try {
        if (file.ends_with(".zst")) {
#ifdef SHEAF_HAS_ZSTD
            return open_zstd_file_sink(file);
#else
            throw std::invalid_argument(printable(
                fmt::format("cannot write the trace to '{}': zstd is not in this build; drop the .zst", file)));
#endif
        }
        return std::make_shared<spdlog::sinks::basic_file_sink_st>(file, /*truncate=*/true);
    } catch (const spdlog::spdlog_ex& failure) {
        // spdlog ends its message with the system's reason.
        const std::string_view message = failure.what();
        const std::size_t colon = message.rfind(": ");
        const std::string_view cause = colon == std::string_view::npos ? message : message.substr(colon + 2);
        throw std::runtime_error(printable(fmt::format("cannot write the trace to '{}': {}", file, cause)));
    }
}

}  // namespace

std::string trace_stop_warning(const std::string& cause) {
    return "the trace stops here, and the match goes on: " + cause;
}

/// A synchronous logger, as an asynchronous one's flush would only enqueue.
class TraceWriter::Output {
public:
    Output() : Output([this](std::string_view line) { lines.emplace_back(line); }) {}
    explicit Output(std::function<void(std::string_view)> take)
        : logger("trace", std::make_shared<TraceLineSink>(std::move(take))) {}

    Output(const std::string& file, std::function<void(const std::string&)> on_failure)
        : logger("trace", open_trace_file(file)) {
        // The default line ending would be CRLF on Windows.
        logger.set_formatter(std::make_unique<spdlog::pattern_formatter>("%v", spdlog::pattern_time_type::utc, "\n"));
        logger.set_error_handler([this, on_failure = std::move(on_failure)](const std::string& cause) {
            if (!std::exchange(stopped, true)) on_failure(cause);
        });
    }

    std::vector<std::string> lines;
    spdlog::logger logger;
    bool stopped = false;
};

TraceWriter::TraceWriter(TraceHeader header) : header_(std::move(header)), output_(std::make_unique<Output>()) {}

TraceWriter::TraceWriter(TraceHeader header, std::function<void(std::string_view)> take)
    : header_(std::move(header)), output_(std::make_unique<Output>(std::move(take))) {}

TraceWriter::TraceWriter(TraceHeader header, const std::string& file, Log log)
    : TraceWriter(std::move(header), file,
                  [log = std::move(log)](const std::string& cause) { log.warn(trace_stop_warning(cause)); }) {}

TraceWriter::TraceWriter(TraceHeader header, const std::string& file,
                         std::function<void(const std::string&)> on_failure)
    : header_(std::move(header)), output_(std::make_unique<Output>(file, std::move(on_failure))) {}

TraceWriter::~TraceWriter() {
    write_header();
    flush();
}

void TraceWriter::bunch(const TracedBunch& bunch) {
    const bool is_kept = filter_.keeps(bunch);
    Tally& tally = tally_of(bunch.sent, bunch.connection, bunch.packet);
    (is_kept ? tally.kept : tally.filtered) += bunch.bits;
    if (admit(is_kept, bunch.tick)) write(bunch_record(bunch));
}

void TraceWriter::packet(const TracedPacket& packet) {
    const Tally tally = std::exchange(tally_of(packet.sent, packet.connection, packet.number), {});
    if (!admit(filter_.keeps_connection(packet.connection), packet.tick)) return;
    Value::Record fields{{"dir", report::text(packet.sent ? "send" : "recv")},
                         {"conn", report::natural(packet.connection)},
                         {"packet", report::natural(packet.number)},
                         {"bytes", report::natural(packet.bytes)},
                         {"overhead", report::natural(packet.bytes * 8 - tally.kept - tally.filtered)}};
    if (tally.filtered > 0) fields.push_back({"filtered", report::natural(tally.filtered)});
    write("packet", packet.tick, fields);
}

void TraceWriter::omit(std::uint64_t tick, std::uint64_t records) {
    write_header();
    omitted_ += records;
    omitted_at_ = tick;
}

void TraceWriter::record(std::string_view type, std::uint64_t tick, const Value::Record& fields) {
    if (admit(filter_.keeps(type, fields), tick)) write(type, tick, fields);
}

void TraceWriter::note_switch(std::uint64_t tick, bool is_on) {
    write_switch(tick, is_on, "");
}

void TraceWriter::note_gap(std::uint64_t first, std::uint64_t last, std::uint64_t next) {
    write_switch(first, false, "behind");
    record("omitted", last, {{"reason", report::text("behind")}, {"from", report::natural(first)}});
    write_switch(next, true, "behind");
}

void TraceWriter::write_switch(std::uint64_t tick, bool is_on, std::string_view reason) {
    write_omitted();
    Value::Record fields{{"state", report::text(is_on ? "on" : "off")}};
    if (!reason.empty()) fields.push_back({"reason", report::text(reason)});
    if (!filter_.text().empty()) fields.push_back({"filter", {filter_.text()}});
    record("tracing", tick, fields);
}

void TraceWriter::flush() {
    if (header_.role == NetRole::authority) write_header();
    write_omitted();
    if (!output_->stopped) output_->logger.flush();
    if (output_->stopped) output_->logger.sinks().clear();
}

bool TraceWriter::has_stopped() const {
    return output_->stopped;
}

TraceWriter::Tally& TraceWriter::tally_of(bool sent, std::uint32_t connection, std::uint64_t packet) {
    if (tally_.sent != sent || tally_.connection != connection || tally_.packet != packet) {
        tally_ = {sent, connection, packet};
    }
    return tally_;
}

bool TraceWriter::admit(bool is_kept, std::uint64_t tick) {
    write_header();
    if (!is_kept) omit(tick, 1);
    return is_kept && !output_->stopped;
}

void TraceWriter::write_omitted() {
    if (omitted_ == 0 || output_->stopped) return;
    write("omitted", omitted_at_,
          {{"reason", report::text("filter")}, {"records", report::natural(std::exchange(omitted_, 0))}});
}

void TraceWriter::write(std::string_view type, std::uint64_t tick, const Value::Record& fields) {
    Value::Record record{{"type", report::text(type)}, {"tick", report::natural(tick)}};
    record.insert(record.end(), fields.begin(), fields.end());
    write({std::move(record)});
}

const std::vector<std::string>& TraceWriter::lines() const {
    return output_->lines;
}

void TraceWriter::write_header() {
    if (std::exchange(header_written_, true)) return;
    Value::Record record{{"type", report::text("header")},
                         {"format", report::natural(trace_format)},
                         {"role", report::text(header_.role == NetRole::authority ? "authority" : "proxy")},
                         {"sheaf", report::text(SHEAF_SDK_VERSION)}};
    if (header_.protocol != 0) record.push_back({"protocol", report::natural(header_.protocol)});
    if (header_.tick_rate > 0) record.push_back({"tick_rate", {header_.tick_rate}});
    if (!header_.client.empty()) record.push_back({"client", {header_.client}});
    if (!filter_.text().empty()) record.push_back({"filter", {filter_.text()}});
    if (header_.began_at) record.push_back({"began_at", report::natural(*header_.began_at)});
    write({std::move(record)});
}

void TraceWriter::write(const Value& record) {
    if (!output_->stopped) output_->logger.log(spdlog::level::info, spdlog::string_view_t(to_json(record)));
}

}  // namespace sheaf::detail
