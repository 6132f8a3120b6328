#include "read/trace_reader.hpp"

#include "read/layout_reader.hpp"

#include <sheaf/core/base/version.hpp>
#include <sheaf/observers/json.hpp>
#include <sheaf/observers/trace_record.hpp>
#include <sheaf/observers/trace_writer.hpp>
#include <sheaf/os/os.hpp>
#include <sheaf/readers/bunch_reader.hpp>
#include <sheaf/readers/json_reader.hpp>
#include <sheaf/readers/record_reader.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace sheaf::trace {
namespace {

constexpr std::uint64_t max_damage_reports = 10;

bool is_event_type(std::string_view type) {
    constexpr std::array types{"event",    "packet",  "connection", "object", "change",
                               "decision", "tracing", "export",     "omitted"};
    return std::ranges::find(types, type) != types.end();
}

bool is_blank(std::string_view line) {
    // The JSON parser skips a byte-order mark before a record. Alone on a line, its bytes count as blanks.
    return line.find_first_not_of(" \t\xef\xbb\xbf") == std::string_view::npos;
}

/// Whether it starts as a record does, so that what is wrong with it is damage and not another kind of file.
bool resembles_record(std::string_view line) {
    return line.substr(0, 32).find(R"({"type")") != std::string_view::npos;
}

std::string why_not_a_trace(std::string_view first_line, std::string_view error) {
    const auto holds = [&](std::string_view part) { return first_line.find(part) != std::string_view::npos; };
    if (holds(R"("objects")") && holds(R"("role")")) {
        return "it is a state dump, not a trace; `sheaf-trace compare` reads those";
    }
    if (first_line == "{" || first_line.starts_with('[')) {
        return "it is not a trace, which has one JSON object a line, as `jq -c` writes them";
    }
    return fmt::format("it is not a trace (first line: {})", error);
}

}  // namespace

TraceReader::TraceReader(const TraceSource& trace, Terminal& terminal, ReadOptions options)
    : file_(trace), terminal_(terminal), options_(options) {
    ByteSource& source = file_.source();
    // A pipe may carry a trace that is still being written.
    source.before_read = [&terminal, is_live = !source.is_regular_file()](double done) {
        if (is_live) terminal.flush();
        if (done > 0) terminal.show_progress(done);
    };
    if (!options.follows) return;
    source.wait_for_more = [&terminal] {
        terminal.stop_progress();
        terminal.flush();
        return terminal.is_open() && os::wait_while_read(stdout, std::chrono::milliseconds(50));
    };
}

std::optional<Record> TraceReader::next() {
    while (!refused_ && !has_stopped_) {
        const std::optional<FileLine> line = file_.read_line(max_line_bytes);
        if (!line) break;
        ++line_number_;
        if (is_blank(line->text)) continue;
        if (std::optional<Record> record = read_record(*line)) return record;
    }
    if (!file_.error().empty()) refuse(file_.error());
    if (!started_) refuse(file_.source().is_cut() ? "it is cut short before its first record" : "it is empty");
    if (!refused_ && !options_.follows && file_.source().is_cut() && !std::exchange(warned_of_cut_, true)) {
        terminal_.complain(fmt::format("{}:{}: warning: the trace is cut short after this line", name(), line_number_));
    }
    return std::nullopt;
}

std::optional<Record> TraceReader::read_record(const FileLine& line) {
    std::string error;
    std::optional<Value> json;
    if (line.too_long) {
        error = fmt::format("it is longer than {} MiB", max_line_bytes >> 20U);
    } else {
        json = detail::parse_json(line.text, error, max_line_values);
    }
    Record record;
    if (json && options_.keeps_json) record.json = *json;
    const bool is_json = json.has_value();
    std::optional<Content> content = is_json ? read_content(std::move(*json), record, error) : std::nullopt;

    if (error.empty()) {
        if (content && !started_ && !std::holds_alternative<Header>(*content)) {
            terminal_.complain(
                fmt::format("{}: warning: no header, so it is read as format {}", name(), detail::trace_format));
        }
        started_ = started_ || content;
        if (content) {
            record.content = std::move(*content);
            return record;
        }
        if (!started_) refuse("it is not a trace: its first line is no header");
    } else if (!started_ && !resembles_record(line.text)) {
        refuse(why_not_a_trace(line.text, error));
    } else {
        started_ = true;
        if (is_json || line.ended || line.too_long) {
            report_damage(error);
        } else if (!options_.follows) {
            warned_of_cut_ = true;
            terminal_.complain(fmt::format("{}:{}: warning: the trace is cut short here", name(), line_number_));
        }
    }
    return std::nullopt;
}

std::optional<Content> TraceReader::read_content(Value json, Record& record, std::string& error) {
    const std::string type = detail::RecordReader(json, "a record", error).need("type").text("type");
    if (type == "header") return read_header(std::move(json), error);
    if (is_event_type(type)) return read_event(type, std::move(json), error);
    if (type != "bunch") {
        if (error.empty() && started_ && !std::exchange(met_unknown_type_, true)) {
            terminal_.complain(fmt::format("{}:{}: warning: records of unknown types, such as {}, are skipped", name(),
                                           line_number_, detail::to_json({type.substr(0, 32)})));
        }
        return std::nullopt;
    }

    if (options_.reads_layouts) read_layouts(json, record, error);
    if (!error.empty()) return std::nullopt;
    std::optional<Bunch> bunch = detail::read_bunch_record(std::move(json), error);
    if (!bunch) return std::nullopt;
    last_connection_ = bunch->connection;
    return std::move(*bunch);
}

std::optional<Content> TraceReader::read_header(Value json, std::string& error) {
    detail::RecordReader in(json, "the header", error);
    const std::uint64_t format = in.need("format").natural("format");
    if (error.empty() && format != detail::trace_format) {
        const Value* writer = json.find("sheaf");
        const auto* version = writer != nullptr ? writer->as<std::string>() : nullptr;
        refuse(fmt::format("it is a trace of format {}{}, and this sheaf-trace {} reads format {}", format,
                           version != nullptr ? ", from Sheaf " + detail::json_escaped(version->substr(0, 32)) : "",
                           SHEAF_SDK_VERSION, detail::trace_format));
        return std::nullopt;
    }
    const Value* tick_rate = json.find("tick_rate");
    if (options_.one_match && started_) {
        terminal_.complain(
            fmt::format("{}:{}: warning: a second match starts here, and is left out", name(), line_number_));
        has_stopped_ = true;
        return std::nullopt;
    }
    Header header{in.text("role"),   in.text("client"),
                  in.text("sheaf"),  tick_rate != nullptr ? *tick_rate : Value{},
                  in.text("filter"), in.natural("began_at")};
    last_connection_ = 0;
    is_server_ = header.role == "authority";
    is_whole_ = header.filter.empty() && !in.has("began_at") && !in.flag("excerpt");
    return header;
}

std::optional<Content> TraceReader::read_event(const std::string& type, Value json, std::string& error) {
    Event event;
    detail::RecordReader in(json, "an event", error);
    event.type = type;
    event.tick = in.need("tick").natural("tick");
    event.name = type == "event" || in.has("event") ? in.need("event").text("event") : type;
    if (!is_server_) event.connection = last_connection_;
    if (in.has("conn")) event.connection = static_cast<std::uint32_t>(in.natural("conn", UINT32_MAX));
    if (type == "tracing" || type == "omitted") is_whole_ = false;
    if (type == "omitted" && in.has("from")) {
        const std::uint64_t from = in.natural("from");
        if (error.empty() && !std::exchange(warned_of_gap_, true)) {
            terminal_.complain(
                fmt::format("{}:{}: warning: the trace has gaps where its writer fell behind, first from tick {} to {}",
                            name(), line_number_, from, event.tick));
        }
    }
    if (type == "packet") {
        for (const char* size : {"bytes", "overhead", "filtered"}) in.natural(size, UINT32_MAX);
    }
    // So that 3.0 is accepted where 3 is expected.
    if (in.has("packet")) in.natural("packet");
    event.guid = in.guid("guid");
    event.class_name = in.text("class");
    event.outer = in.guid("outer");
    for (const Value::Field& field : *json.as<Value::Record>()) {
        if (field.name == "type" || field.name == "tick" || field.name == "event" || field.name == "class") continue;
        event.fields.push_back(is_guid_member(field.name) ? Value::Field{field.name, {in.natural(field.name)}} : field);
    }
    if (error.empty() && event.connection != 0) last_connection_ = event.connection;
    return event;
}

void TraceReader::report_damage(std::string_view error) {
    is_whole_ = false;
    if (++damaged_lines_ > max_damage_reports) return;
    terminal_.complain(fmt::format("{}:{}: line skipped: {}", name(), line_number_, error));
}

void TraceReader::refuse(std::string_view reason) {
    if (!std::exchange(refused_, true)) terminal_.complain(fmt::format("{}: {}", name(), reason));
}

ExitCode TraceReader::finish() {
    terminal_.clear_progress();
    if (damaged_lines_ > max_damage_reports) {
        terminal_.complain(fmt::format("{}: {} lines skipped in all", name(), damaged_lines_));
    }
    return refused_ || damaged_lines_ > 0 ? ExitCode::bad_input : ExitCode::success;
}

}  // namespace sheaf::trace
