#include "show/show.hpp"

#include "read/trace_reader.hpp"
#include "show/bit_view.hpp"
#include "show/json_view.hpp"
#include "show/tree_view.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::trace {
namespace {

struct ShowOptions {
    std::vector<std::string> files;
    Filter filter;
    std::uint64_t limit = UINT64_MAX;  ///< Records from each file.
    bool json = false;
    bool follow = false;
    bool bits = false;
    bool full = false;  ///< Whether long values are shown whole.
};

ExitCode show_file(const std::string& file, const ShowOptions& options, Terminal& terminal) {
    constexpr std::size_t brief_value_bytes = 120;
    constexpr std::size_t max_name_bytes = std::size_t{80} << 20U;
    TraceReader reader(file, terminal,
                       {.keeps_json = options.json, .reads_layouts = options.bits, .follows = options.follow});
    GuidNames names(max_name_bytes);
    const std::size_t value_bytes = options.full ? SIZE_MAX : brief_value_bytes;
    TreeView tree(terminal, names, value_bytes);

    std::uint64_t shown = 0;
    while (shown < options.limit && terminal.is_open()) {
        std::optional<Record> record = reader.next();
        if (!record) break;
        // Even from what is filtered out, as it may name what is shown later.
        names.learn(record->content);

        const auto* bunch = std::get_if<Bunch>(&record->content);
        const auto* event = std::get_if<Event>(&record->content);
        if (bunch != nullptr && !options.filter.accepts(*bunch, names)) continue;
        if (event != nullptr && !options.filter.accepts(*event, names)) continue;
        if (bunch != nullptr || event != nullptr) ++shown;

        if (options.json) {
            if (bunch == nullptr && event == nullptr && options.filter.is_narrow()) mark_as_excerpt(record->json);
            terminal.print(json_with_paths(std::move(*record), names));
        } else if (bunch != nullptr) {
            tree.print(*bunch);
            if (options.bits) print_bits(*record, names, value_bytes, terminal);
        } else if (event != nullptr) {
            tree.print(*event);
        } else {
            tree.print(reader.name(), std::get<Header>(record->content));
        }
    }
    if (names.has_forgotten()) {
        terminal.complain(reader.name() +
                          ": warning: to bound memory, the paths of long unmentioned GUIDs were forgotten");
    }
    const ExitCode code = reader.finish();
    if (shown == 0 && code == ExitCode::success && !options.json) terminal.print("No bunch or event to show.");
    return code;
}

ExitCode show(const ShowOptions& options, Terminal& terminal) {
    if (options.follow && options.files.size() > 1) {
        terminal.complain("--follow takes one file");
        return ExitCode::bad_input;
    }
    ExitCode code = ExitCode::success;
    for (const std::string& file : options.files) {
        if (&file != &options.files.front() && !options.json) terminal.print("");
        code = std::max(code, show_file(file, options, terminal));
    }
    return code;
}

}  // namespace

Command show_command() {
    Command command{
        "show", "Print bunches as trees, and events",
        "Repeat --conn, --guid, --class or --event, or give it a list such as 4,6, to match any of several."};
    ShowOptions& options = command.runs(show);
    command.arguments("FILE", "Traces; - is standard input", options.files);
    command.ticks_option(options.filter.ticks);
    command.connection_option(options.filter);
    command.subject_options(options.filter);
    command.add({Parameter::Kind::list, "--event", "NAME", "Only events or records of this name, and no bunches",
                 [&options](const std::string& name) {
                     options.filter.events.push_back(name);
                     return std::string();
                 }});
    command.flag("--acks", "Also show packet_acked events", options.filter.acks);
    command.flag("--all", "Also show those, and packet, change, rpc_made and module_loaded records",
                 options.filter.all);
    command.flag("--bits", "Take each bunch apart bit by bit", options.bits);
    command.flag("-f,--follow", "At the end of the file, wait for more", options.follow);
    command.option("--limit", "N", "Stop after N records from each file", options.limit);
    command.flag("--full", "Show long values whole", options.full);
    command.flag("--json", "Print the records as JSON Lines, with paths added", options.json);
    return command;
}

}  // namespace sheaf::trace
