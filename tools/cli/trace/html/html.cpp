#include "html/html.hpp"

#include "html/page_file.hpp"
#include "html/trace_excerpt.hpp"
#include "read/trace_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace sheaf::trace {
namespace {

struct HtmlOptions {
    std::vector<std::string> files;
    std::string output;
    TickRange ticks;
    std::uint64_t max_mib = 100;
};

/// Adds traces to a page. A function that returns false has complained, and the page must be abandoned.
class PageMaker {
public:
    PageMaker(const HtmlOptions& options, Terminal& terminal)
        : options_(options), terminal_(terminal), page_(options.output) {}

    ExitCode make() {
        if (!check_page()) return ExitCode::bad_input;
        for (const std::string& file : options_.files) {
            if (!add_trace(file)) return ExitCode::bad_input;
        }
        if (!has_records_) {
            terminal_.complain(options_.ticks.first > 0 || options_.ticks.last != UINT64_MAX
                                   ? "nothing was traced in the ticks that --ticks names"
                                   : "nothing was traced, so there is no page to write");
            return ExitCode::bad_input;
        }
        page_.finish();
        return check_page() ? code_ : ExitCode::bad_input;
    }

private:
    bool add_trace(const std::string& file) {
        TraceReader reader(file, terminal_);
        TraceExcerpt excerpt(options_.ticks, page_);
        page_.begin_trace(std::filesystem::path(reader.name()).filename().string());
        bool is_trace = false;
        while (!excerpt.is_complete()) {
            std::optional<Record> record = reader.next();
            if (!record) break;
            if (const auto* header = std::get_if<Header>(&record->content)) {
                if (is_trace) {
                    terminal_.complain(reader.name() + ": warning: it holds a second match, which is left out");
                    break;
                }
                if (header->role == "authority" && std::exchange(has_server_, true)) {
                    terminal_.complain(reader.name() + ": it is a second server's trace, and a page shows one match");
                    return false;
                }
            }
            is_trace = true;
            excerpt.take(std::move(*record));
            if (!check_size(reader.name(), excerpt.tick()) || !check_page()) return false;
        }
        excerpt.finish();
        page_.end_trace();
        has_records_ = has_records_ || excerpt.has_records();
        code_ = std::max(code_, reader.finish());
        return is_trace && check_size(reader.name(), excerpt.tick());
    }

    bool check_size(const std::string& file, std::uint64_t tick) {
        if (page_.bytes() >> 20U < options_.max_mib) return true;
        terminal_.complain(
            fmt::format("{}: the page would pass {} MiB at tick {}; choose fewer ticks with --ticks FIRST..LAST, or "
                        "raise --max-mib",
                        file, options_.max_mib, tick));
        return false;
    }

    bool check_page() {
        if (!page_.error().empty()) terminal_.complain(fmt::format("{}: {}", options_.output, page_.error()));
        return page_.error().empty();
    }

    const HtmlOptions& options_;
    Terminal& terminal_;
    PageFile page_;
    ExitCode code_ = ExitCode::success;
    bool has_server_ = false;
    bool has_records_ = false;
};

ExitCode write_html(const HtmlOptions& options, Terminal& terminal) {
    for (const std::string& file : options.files) {
        std::error_code absent;
        if (std::filesystem::equivalent(file, options.output, absent)) {
            terminal.complain(file + ": the page would replace this trace; give -o another name");
            return ExitCode::bad_input;
        }
    }
    return PageMaker(options, terminal).make();
}

}  // namespace

Command html_command() {
    Command command{"html", "Write the inspector: one page that needs no network",
                    "Give the server's trace, clients' traces, or both."};
    HtmlOptions& options = command.runs(write_html);
    command.arguments("FILE", "Traces of one match; - is standard input", options.files);
    command.add({Parameter::Kind::required_option, "-o,--output", "FILE", "The page to write",
                 [&options](const std::string& name) {
                     options.output = name;
                     return std::string(name.empty() || name == "-" ? "it takes a file's name" : "");
                 }});
    command.ticks_option(options.ticks);
    command.option("--max-mib", "N", "Refuse to write a page past N MiB (default: 100)", options.max_mib);
    return command;
}

}  // namespace sheaf::trace
