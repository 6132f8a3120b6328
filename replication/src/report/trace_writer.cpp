#include "report/report_values.hpp"

#include <sheaf/core/base/version.hpp>
#include <sheaf/replication/detail/json.hpp>
#include <sheaf/replication/detail/trace_format.hpp>
#include <sheaf/replication/detail/trace_writer.hpp>

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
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
        logger.set_pattern("%v");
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
    write_header();
    if (!output_->stopped) write(bunch_record(bunch));
}

void TraceWriter::event(std::uint64_t tick, std::string_view name, const Value::Record& fields) {
    write_header();
    if (output_->stopped) return;
    Value::Record record{
        {"type", report::text("event")}, {"tick", report::natural(tick)}, {"event", report::text(name)}};
    record.insert(record.end(), fields.begin(), fields.end());
    write({std::move(record)});
}

void TraceWriter::flush() {
    if (header_.role == NetRole::authority) write_header();
    if (!output_->stopped) output_->logger.flush();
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
    write({std::move(record)});
}

void TraceWriter::write(const Value& record) {
    output_->logger.log(spdlog::level::info, spdlog::string_view_t(to_json(record)));
}

}  // namespace sheaf::detail
