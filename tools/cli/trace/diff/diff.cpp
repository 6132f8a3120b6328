#include "diff/diff.hpp"

#include "diff/findings.hpp"
#include "diff/unrelated.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::trace {
namespace {

struct DiffOptions {
    std::string server_file;
    std::string client_file;
    std::uint64_t limit = 10;
    bool json = false;
};

ExitCode diff_traces(const DiffOptions& options, Terminal& terminal) {
    ExitCode code = ExitCode::success;
    const std::optional<Side> client = read_side(options.client_file, std::nullopt, terminal, code);
    if (!client) return code;
    const std::optional<Side> server = read_side(options.server_file, client->connection, terminal, code);
    if (!server) return code;
    if (const std::string reason = why_unrelated(*server, *client); !reason.empty()) {
        terminal.complain("these traces cannot be paired: " + reason);
        return ExitCode::bad_input;
    }

    const Findings findings(*server, *client);
    if (options.json) {
        print_findings_as_json(findings, terminal);
    } else {
        print_findings(findings, options.limit, terminal);
    }
    return std::max(code, findings.differences.empty() ? ExitCode::success : ExitCode::failure);
}

}  // namespace

Command diff_command() {
    Command command{"diff", "Pair both sides' traces: what was lost, repaired or is still different",
                    "Exits 0 if nothing is still different, 1 if something is, and 2 if a file cannot be read."};
    DiffOptions& options = command.runs(diff_traces);
    command.argument("SERVER", "The server's trace", options.server_file);
    command.argument("CLIENT", "A client's trace of the same match", options.client_file);
    command.option("--limit", "N", "List at most N lost packets each way (10)", options.limit);
    command.flag("--json", "Print one JSON object for each loss and difference, and a summary", options.json);
    return command;
}

}  // namespace sheaf::trace
