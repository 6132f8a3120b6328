// The command line. Each subcommand describes its own, and is listed in all_commands.cpp.
#include "command.hpp"
#include "terminal.hpp"

#include <sheaf/core/base/version.hpp>
#include <sheaf/os/os.hpp>

#include <CLI/CLI.hpp>

#include <functional>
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

void add_parameter(CLI::App& app, const Parameter& parameter) {
    using Kind = Parameter::Kind;
    const auto take = [&parameter](const std::string& text) {
        const std::string mistake = parameter.take(text);
        if (!mistake.empty()) throw CLI::ValidationError(parameter.name, mistake);
    };
    const auto take_all = [take](const std::vector<std::string>& items) {
        for (const std::string& item : items) take(item);
    };
    if (parameter.kind == Kind::flag) {
        app.add_flag_callback(parameter.name, [take] { take({}); }, parameter.help);
        return;
    }
    const bool takes_many = parameter.kind == Kind::arguments || parameter.kind == Kind::list;
    CLI::Option* option =
        takes_many ? app.add_option_function<std::vector<std::string>>(parameter.name, take_all, parameter.help)
                   : app.add_option_function<std::string>(parameter.name, take, parameter.help);
    option->type_name(parameter.value_name);
    if (parameter.kind == Kind::list) option->delimiter(',')->allow_extra_args(false);
    option->required(parameter.kind != Kind::option && parameter.kind != Kind::list);
}

void add_command(CLI::App& app, Command& command, Request& request) {
    command.add({Parameter::Kind::option, "--color", "WHEN", "auto (on a terminal), always or never",
                 [&request](const std::string& when) {
                     if (when == "always") request.colour = ColourChoice::always;
                     if (when == "never") request.colour = ColourChoice::never;
                     const bool is_known = when == "auto" || request.colour != ColourChoice::automatic;
                     return is_known ? "" : "'" + when + "' is not auto, always or never";
                 }});
    CLI::App& parser = *app.add_subcommand(command.name, command.help);
    for (const Parameter& parameter : command.parameters) add_parameter(parser, parameter);
    parser.footer(command.footer);
    parser.callback([&request, &command] { request.run = command.run; });
}

int usage_error(const std::string& message) {
    Terminal terminal(ColourChoice::never);
    terminal.complain(message + " (see --help)");
    return terminal.finish(ExitCode::bad_input);
}

int run_command_line(int argc, char** argv) {
    CLI::App app("Reads Sheaf's bunch traces, state dumps and saves.", "sheaf-trace");
    app.allow_windows_style_options(false);
    app.set_version_flag("--version", "sheaf-trace " SHEAF_SDK_VERSION);
    app.require_subcommand(0, 1);
    Request request;
    std::vector<Command> commands = all_commands();
    for (Command& command : commands) add_command(app, command, request);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help) {
        return app.exit(help);
    } catch (const CLI::ParseError& mistake) {
        if (!app.get_subcommands().empty() || argc < 2 || argv[1][0] == '-') return usage_error(mistake.what());
    }
    if (!request.run) {
        std::string names;
        for (const Command& command : commands) names += " " + command.name;
        return usage_error("start with one of these subcommands:" + names);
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
    sheaf::os::prepare_program();
    return sheaf::trace::run_command_line(argc, argv);
}
