// The command line. Each subcommand has an `add_` function here and does its work in files of its own.
#include "compare.hpp"
#include "show/show.hpp"
#include "terminal.hpp"

#include <sheaf/core/base/version.hpp>
#include <sheaf/net/detail/platform.hpp>

#include <CLI/CLI.hpp>

#include <functional>
#include <memory>
#include <new>
#include <string>
#include <vector>

namespace sheaf::trace {
namespace {

/// What the command line asks for.
struct Request {
    ColourChoice colour = ColourChoice::automatic;
    std::function<ExitCode(Terminal&)> run;
};

/// CLI11's own conversion would take -1, and read 010 as octal.
std::uint64_t number_argument(const std::string& option, const std::string& text, std::uint64_t least) {
    const std::optional<std::uint64_t> number = parse_natural(text);
    if (number && *number >= least) return *number;
    throw CLI::ValidationError(option, "'" + text + "' is not a whole number from " + std::to_string(least) + " up");
}

/// An option that may be repeated, or given a list with commas.
CLI::Option* add_list_option(CLI::App& command, const std::string& name, const std::string& help,
                             const std::function<void(const std::string&)>& take) {
    const auto take_all = [take](const std::vector<std::string>& items) {
        for (const std::string& item : items) take(item);
    };
    return command.add_option_function<std::vector<std::string>>(name, take_all, help)
        ->delimiter(',')
        ->allow_extra_args(false);
}

void add_filter_options(CLI::App& command, Filter& filter) {
    const auto take_ticks = [&filter](const std::string& text) {
        const std::optional<TickRange> range = parse_tick_range(text);
        if (!range) throw CLI::ValidationError("--ticks", "'" + text + "' is not like 5, 10..20, 10.. or ..20");
        filter.ticks = *range;
    };
    command.add_option_function<std::string>("--ticks", take_ticks, "Only these ticks: 5, 10..20, 10.. or ..20")
        ->type_name("RANGE");
    add_list_option(command, "--conn", "Only this connection", [&filter](const std::string& text) {
        filter.connections.push_back(number_argument("--conn", text, 1));
    })->type_name("N");
    add_list_option(command, "--guid", "Only what mentions this GUID", [&filter](const std::string& text) {
        filter.guids.push_back(number_argument("--guid", text.substr(text.starts_with('#') ? 1 : 0), 1));
    })->type_name("N");
    add_list_option(command, "--class", "Only what concerns an object of this class",
                    [&filter](const std::string& text) { filter.classes.push_back(text); })
        ->type_name("NAME");
    add_list_option(command, "--event", "Only events of this name, and no bunches", [&filter](const std::string& text) {
        filter.events.push_back(text);
    })->type_name("NAME");
    command.add_flag("--acks", filter.acks, "Also show packet_acked events");
}

/// Makes `run` the request if the subcommand is named.
template <class Options>
CLI::App& add_command(CLI::App& app, Request& request, const std::string& name, const std::string& help,
                      const std::shared_ptr<Options>& options, ExitCode (*run)(const Options&, Terminal&)) {
    CLI::App& command = *app.add_subcommand(name, help);
    const auto take_colour = [&request](const std::string& when) {
        if (when != "auto" && when != "always" && when != "never") {
            throw CLI::ValidationError("--color", "'" + when + "' is not auto, always or never");
        }
        if (when != "auto") request.colour = when == "always" ? ColourChoice::always : ColourChoice::never;
    };
    command.add_option_function<std::string>("--color", take_colour, "auto (on a terminal), always or never")
        ->type_name("WHEN");
    command.callback([&request, options, run] {
        request.run = [options, run](Terminal& terminal) { return run(*options, terminal); };
    });
    return command;
}

void add_show(CLI::App& app, Request& request) {
    const auto options = std::make_shared<ShowOptions>();
    CLI::App& command = add_command(app, request, "show", "Print bunches as trees, and events", options, show);
    command.add_option("FILE", options->files, "Traces; - is standard input")->required()->type_name("");
    add_filter_options(command, options->filter);
    const auto take_limit = [options](const std::string& text) {
        options->limit = number_argument("--limit", text, 1);
    };
    command.add_option_function<std::string>("--limit", take_limit, "Stop after N bunches and events from each file")
        ->type_name("N");
    command.add_flag("--full", options->full, "Show long values whole");
    command.add_flag("--json", options->json, "Print the records as JSON Lines, with paths added");
    command.footer(
        "Repeat --conn, --guid, --class or --event, or give it a list such as 4,6, to match any of several.");
}

void add_compare(CLI::App& app, Request& request) {
    const auto options = std::make_shared<CompareOptions>();
    CLI::App& command =
        add_command(app, request, "compare", "Say whether clients' state dumps equal the server's", options, compare);
    command.add_option("SERVER_DUMP", options->server_file, "From sheaf-server --dump-state")
        ->required()
        ->type_name("");
    command.add_option("CLIENT_DUMP", options->client_files, "From sheaf-client --dump-state")
        ->required()
        ->type_name("");
    command.footer("Exits 0 if all are equal, 1 if any differs, and 2 if a file cannot be read.");
}

int usage_error(const std::string& message) {
    Terminal terminal(ColourChoice::never);
    terminal.complain(message + " (see --help)");
    return terminal.finish(ExitCode::bad_input);
}

int run_command_line(int argc, char** argv) {
    CLI::App app("Reads Sheaf's bunch traces and state dumps.", "sheaf-trace");
    app.set_version_flag("--version", "sheaf-trace " SHEAF_SDK_VERSION);
    app.require_subcommand(0, 1);
    Request request;
    add_show(app, request);
    add_compare(app, request);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help) {
        return app.exit(help);
    } catch (const CLI::ParseError& mistake) {
        if (!app.get_subcommands().empty() || argc < 2 || argv[1][0] == '-') return usage_error(mistake.what());
    }
    if (!request.run) {
        std::string commands;
        for (const CLI::App* command : app.get_subcommands({})) commands += " " + command->get_name();
        return usage_error("start with one of these subcommands:" + commands);
    }

    Terminal terminal(request.colour);
    try {
        return terminal.finish(request.run(terminal));
    } catch (const std::bad_alloc&) {
        terminal.complain("out of memory");
        return terminal.finish(ExitCode::failure);
    }
}

}  // namespace
}  // namespace sheaf::trace

int main(int argc, char** argv) {
    sheaf::detail::ignore_broken_pipes();
    return sheaf::trace::run_command_line(argc, argv);
}
