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

class TraceMemorySink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
public:
    explicit TraceMemorySink(std::vector<std::string>& lines) : lines_(lines) {}

protected:
    void sink_it_(const spdlog::details::log_msg& message) override {
        lines_.emplace_back(message.payload.data(), message.payload.size());
    }
    void flush_() override {}

private:
    std::vector<std::string>& lines_;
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

/// A synchronous logger, as an asynchronous one's flush would only enqueue.
class TraceWriter::Output {
public:
    Output() : logger("trace", std::make_shared<TraceMemorySink>(lines)) {}

    Output(const std::string& file, Log log) : logger("trace", open_trace_file(file)) {
        // The default line ending would be CRLF on Windows.
        logger.set_formatter(std::make_unique<spdlog::pattern_formatter>("%v", spdlog::pattern_time_type::utc, "\n"));
        logger.set_error_handler([this, log = std::move(log)](const std::string& cause) {
            if (!std::exchange(stopped, true)) log.warn("the trace stops here, and the match goes on: " + cause);
        });
    }

    std::vector<std::string> lines;
    spdlog::logger logger;
    bool stopped = false;
};

TraceWriter::TraceWriter(TraceHeader header) : header_(std::move(header)), output_(std::make_unique<Output>()) {}

TraceWriter::TraceWriter(TraceHeader header, const std::string& file, Log log)
    : header_(std::move(header)), output_(std::make_unique<Output>(file, std::move(log))) {}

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

void TraceWriter::event(std::uint64_t tick, std::string_view name, const Value::Record& fields) {
    Value::Record named{{"event", report::text(name)}};
    named.insert(named.end(), fields.begin(), fields.end());
    record("event", tick, named);
}

void TraceWriter::record(std::string_view type, std::uint64_t tick, const Value::Record& fields) {
    if (admit(filter_.keeps(type, fields), tick)) write(type, tick, fields);
}

void TraceWriter::note_switch(std::uint64_t tick, bool is_on) {
    write_omitted();
    Value::Record fields{{"state", report::text(is_on ? "on" : "off")}};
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
    if (!is_kept) {
        ++omitted_;
        omitted_at_ = tick;
    }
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
