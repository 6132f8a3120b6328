#include "compare.hpp"
#include "read/input_file.hpp"

#include <sheaf/observers/json.hpp>
#include <sheaf/readers/dump_reader.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::trace {
namespace {

struct CompareOptions {
    std::string server_file;
    std::vector<std::string> client_files;
};

std::optional<detail::StateDump> load_dump(const std::string& path, NetRole role, Terminal& terminal) {
    constexpr std::size_t max_dump_bytes = std::size_t{1} << 30U;
    InputFile file(path);
    const std::optional<std::string> text = file.read_all(max_dump_bytes);
    std::string error = file.error();
    std::optional<detail::StateDump> dump = text ? detail::read_dump(*text, role, error) : std::nullopt;
    if (dump && role == NetRole::proxy && dump->client.empty()) {
        error = "the dump has no \"client\" to say whose it is";
        dump.reset();
    }
    if (!dump) terminal.complain(fmt::format("{}: {}", file.name(), error));
    return dump;
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", count, count == 1 ? one : many);
}

ExitCode compare_client(const detail::StateDump& server, const detail::StateDump& client, Terminal& terminal) {
    const std::vector<std::string> differences = detail::compare_dumps(server, client);
    const std::string name = detail::json_escaped(client.client);
    if (differences.empty()) {
        std::size_t properties = 0;
        for (const auto& [guid, object] : client.objects) properties += object.properties.size();
        terminal.print(fmt::format("{}: {} to the server ({}, {})", name, terminal.tinted(Tint::green, "equal"),
                                   counted(client.objects.size(), "object", "objects"),
                                   counted(properties, "property", "properties")));
        return ExitCode::success;
    }

    terminal.print(name + ": " + terminal.tinted(Tint::red, counted(differences.size(), "difference", "differences")));
    for (const std::string& difference : differences) terminal.print("  " + difference);
    return ExitCode::failure;
}

ExitCode compare(const CompareOptions& options, Terminal& terminal) {
    const std::optional<detail::StateDump> server = load_dump(options.server_file, NetRole::authority, terminal);
    if (!server) return ExitCode::bad_input;

    ExitCode code = ExitCode::success;
    for (const std::string& file : options.client_files) {
        const std::optional<detail::StateDump> client = load_dump(file, NetRole::proxy, terminal);
        code = std::max(code, client ? compare_client(*server, *client, terminal) : ExitCode::bad_input);
    }
    return code;
}

}  // namespace

Command compare_command() {
    Command command{"compare", "Say whether clients' state dumps equal the server's",
                    "Exits 0 if all are equal, 1 if any differs, and 2 if a file cannot be read."};
    CompareOptions& options = command.runs(compare);
    command.argument("SERVER_DUMP", "From sheaf-server --dump-state", options.server_file);
    command.arguments("CLIENT_DUMP", "From sheaf-client --dump-state", options.client_files);
    return command;
}

}  // namespace sheaf::trace
