#include "html/html.hpp"

#include "diff/unrelated.hpp"
#include "html/page_file.hpp"
#include "html/trace_ends.hpp"
#include "html/trace_excerpt.hpp"
#include "read/trace_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

namespace sheaf::trace {
namespace {

struct HtmlOptions {
    std::vector<std::string> files;
    std::string output;
    TickRange ticks;
    std::uint64_t max_mib = 100;
};

struct PagedTrace {
    std::string file;
    TraceEnds ends;
    bool is_read_to_end = true;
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
        if (!check_clients()) return ExitCode::bad_input;
        if (!has_records_) {
            terminal_.complain(options_.ticks.first > 0 || options_.ticks.last != UINT64_MAX
                                   ? "nothing was traced in the ticks that --ticks names"
                                   : "nothing was traced, so there is no page to write");
            return ExitCode::bad_input;
        }
        add_repairs();
        page_.finish();
        return check_page() ? code_ : ExitCode::bad_input;
    }

private:
    PageSink sink() {
        return [this](Value record) { page_.add(std::move(record)); };
    }

    bool add_trace(const std::string& file) {
        TraceReader reader(file, terminal_, {.reads_layouts = true});
        page_.begin_trace();
        TraceExcerpt excerpt(std::filesystem::path(reader.name()).filename().string(), options_.ticks, sink());
        PagedTrace trace{reader.name(), TraceEnds(options_.ticks)};
        bool is_trace = false;
        while (!excerpt.is_complete()) {
            std::optional<Record> record = reader.next();
            if (!record) break;
            if (const auto* header = std::get_if<Header>(&record->content)) {
                if (is_trace) {
                    terminal_.complain(reader.name() + ": warning: it holds a second match, which is left out");
                    break;
                }
                if (header->role == "authority" && server_) {
                    terminal_.complain(reader.name() + ": it is a second server's trace, and a page shows one match");
                    return false;
                }
            }
            is_trace = true;
            excerpt.take(*record);
            trace.ends.take(std::move(*record));
            if (!check_size(reader.name(), excerpt.tick()) || !check_page()) return false;
        }
        excerpt.finish();
        has_records_ = has_records_ || excerpt.has_records();
        code_ = std::max(code_, reader.finish());
        trace.is_read_to_end = !excerpt.is_complete();
        trace.ends.set_whole(reader.is_whole());
        if (trace.ends.is_server()) {
            server_ = std::move(trace);
        } else {
            clients_.push_back(std::move(trace));
        }
        return is_trace && check_size(reader.name(), excerpt.tick());
    }

    /// Each client's trace must be the only one of its connection, and the other end of the server's.
    bool check_clients() {
        std::map<std::uint32_t, const PagedTrace*> by_connection;
        for (const PagedTrace& trace : clients_) {
            const Side& client = trace.ends.first();
            const auto [other, is_new] = by_connection.emplace(client.connection, &trace);
            if (!is_new && client.connection != 0)
                return refuse_pair(*other->second, trace, why_not_both(other->second->ends.first(), client));
            if (!server_) continue;
            const Side& server = server_->ends.on(client.connection);
            // With --ticks, a connection may begin after all that was read.
            const bool is_unread = !(server_->is_read_to_end && trace.is_read_to_end) && server.packets_sent.empty();
            if (const std::string reason = why_unrelated(server, client); !reason.empty() && !is_unread)
                return refuse_pair(*server_, trace, reason);
        }
        return true;
    }

    static std::string why_not_both(const Side& first, const Side& second) {
        if (first.player == second.player) {
            return fmt::format("both are of {}connection {}; give each client's trace once",
                               first.player.empty() ? "" : first.player + " on ", first.connection);
        }
        return fmt::format("connection {} is {} in one, but {} in the other", first.connection, first.player,
                           second.player);
    }

    bool refuse_pair(const PagedTrace& first, const PagedTrace& second, const std::string& reason) {
        terminal_.complain(fmt::format("{} and {} cannot be paired: {}", first.file, second.file, reason));
        return false;
    }

    void add_repairs() {
        std::vector<TraceEnds*> clients;
        for (PagedTrace& client : clients_) {
            client.ends.write_repairs(server_ ? std::vector{&server_->ends} : std::vector<TraceEnds*>(), sink());
            clients.push_back(&client.ends);
        }
        if (server_) server_->ends.write_repairs(clients, sink());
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
    std::optional<PagedTrace> server_;
    std::vector<PagedTrace> clients_;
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
