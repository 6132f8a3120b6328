#include "why/why.hpp"

#include "why/inquiry.hpp"

#include <sheaf/core/base/log.hpp>

#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

namespace sheaf::trace {
namespace {

struct WhyOptions {
    WhyQuery query;
    std::vector<std::string> files;
};

ExitCode explain_why(const WhyOptions& options, Terminal& terminal) {
    const auto refuse = [&](const std::string& problem) {
        terminal.complain(printable(problem));
        return ExitCode::bad_input;
    };
    for (const std::string& file : options.files) {
        std::error_code ignored;
        if (file == "-" || std::filesystem::is_fifo(file, ignored))
            return refuse("why reads each trace twice, so it needs files and not pipes");
    }
    const std::vector<TraceSource> traces(options.files.begin(), options.files.end());
    ExitCode code = ExitCode::success;
    const Result<Explanation> explanation = explain(traces, options.query, terminal, code);
    if (!explanation) return refuse(explanation.error());
    print_explanation(*explanation, options.query.json, terminal);
    return code;
}

}  // namespace

Command why_command() {
    Command command{"why", "Say why a client does or does not have an object or a value, or what became of a call",
                    "Name the object by its path, the end of its path, its GUID, or its class if it is the only one."};
    WhyOptions& options = command.runs(explain_why);
    command.argument("PATH[.PROPERTY]", "The object, or one of its values, calls or requests", options.query.subject);
    command.arguments("FILE", "The server's trace, and the client's if there is one", options.files);
    command.option("--client", "NAME", "The player, unless the match has only one", options.query.client);
    command.option("--at", "TICK", "Answer for this tick, and not for the end of the trace", options.query.last_tick);
    command.flag("--json", "Print the answer as one JSON object", options.query.json);
    return command;
}

}  // namespace sheaf::trace
