#include "show/show.hpp"

#include "read/trace_reader.hpp"
#include "show/json_view.hpp"
#include "show/tree_view.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::trace {
namespace {

ExitCode show_file(const std::string& file, const ShowOptions& options, Terminal& terminal) {
    constexpr std::size_t brief_value_bytes = 120;
    TraceReader reader(file, terminal);
    GuidNames names;
    TreeView tree(terminal, names, options.full ? SIZE_MAX : brief_value_bytes);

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
            terminal.print(json_with_paths(std::move(*record), names));
        } else if (bunch != nullptr) {
            tree.print(*bunch);
        } else if (event != nullptr) {
            tree.print(*event);
        } else {
            tree.print(reader.name(), std::get<Header>(record->content));
        }
        // Standard input may be a trace that is still being written.
        if (file == "-") terminal.flush();
    }
    const ExitCode code = reader.finish();
    if (shown == 0 && code == ExitCode::success && !options.json) terminal.print("No bunch or event to show.");
    return code;
}

}  // namespace

ExitCode show(const ShowOptions& options, Terminal& terminal) {
    ExitCode code = ExitCode::success;
    for (const std::string& file : options.files) {
        if (&file != &options.files.front() && !options.json) terminal.print("");
        code = std::max(code, show_file(file, options, terminal));
    }
    return code;
}

}  // namespace sheaf::trace
