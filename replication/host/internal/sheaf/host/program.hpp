#pragma once

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/base/version.hpp>
#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/detail/bundled_module.hpp>
#include <sheaf/net/detail/platform.hpp>
#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/net/link_spec.hpp>

#include <CLI/CLI.hpp>

#include <charconv>
#include <iostream>
#include <limits>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

// What sheaf-server, sheaf-client and sheaf-arena share: flags, the default module, and how errors become exit codes.
namespace sheaf::program {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;

/// Decimal digits alone. CLI11 would read `-1` as the largest number, and `010` as eight.
template <class Number>
Number parse_whole_number(const std::string& flag, std::string_view text, Number least = 0) {
    Number number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && end == text.data() + text.size() && number >= least) return number;
    throw CLI::ValidationError(flag, "\"" + std::string(text) + "\" is not a whole number from " +
                                         std::to_string(least) + " to " +
                                         std::to_string(std::numeric_limits<Number>::max()));
}

template <class Number, class Target>
void add_number(CLI::App& app, const std::string& flag, Target& target, const std::string& help) {
    const auto read = [&target, flag](const std::string& text) { target = parse_whole_number<Number>(flag, text); };
    app.add_option_function<std::string>(flag, read, help)->type_name("N");
}

/// Makes an option take one value each time that it is given.
inline CLI::Option* repeatable(CLI::Option* option, const std::string& value_name) {
    return option->allow_extra_args(false)->type_name(value_name);
}

template <class Options>
void add_link_flag(CLI::App& app, Options& options) {
    const auto read_link = [&options](const std::string& text) {
        std::string error;
        const std::optional<LinkSpec> spec = parse_link_spec(text, error);
        if (!spec) throw CLI::ValidationError("--link", error);
        options.link = *spec;
    };
    app.add_option_function<std::string>(
           "--link", read_link,
           "Impair outgoing packets, as in loss=10%,delay=50ms,jitter=20ms,dup=2%,rate=30kB/s,queue=200ms")
        ->type_name("SPEC");
}

/// `Options` is `ClientOptions`.
template <class Options>
void add_joining_flags(CLI::App& app, Options& options) {
    const auto read_address = [&options](const std::string& text) {
        const std::size_t colon = text.find(':');
        if (colon == std::string::npos || colon == 0) {
            throw CLI::ValidationError("--connect", "\"" + text + "\" is not HOST:PORT");
        }
        options.host = text.substr(0, colon);
        options.port = parse_whole_number<std::uint16_t>("--connect", text.substr(colon + 1), 1);
    };
    app.add_option_function<std::string>("--connect", read_address, "The server (default: 127.0.0.1:7777)")
        ->type_name("HOST:PORT");
    app.add_option("--name", options.player_name, "Unique in the match (default: player- and random digits)")
        ->type_name("NAME")
        ->check([](const std::string& name) { return std::string(name.empty() ? "a name cannot be empty" : ""); });
}

/// The flags that are in neither side's options.
struct CommonFlags {
    std::vector<std::string> module_files;
    bool print_tree = false;
};

/// `Options` is `ServerOptions` or `ClientOptions`.
template <class Options>
void add_common_flags(CLI::App& app, Options& options, CommonFlags& flags) {
    app.set_version_flag("--version", app.get_name() + " " + std::string(version()));
    repeatable(app.add_option("--module", flags.module_files, "A game module; repeatable (default: the arena)"),
               "FILE");
    repeatable(app.add_option("--content", options.content_dirs, "A folder with levels and features; repeatable"),
               "DIR")
        ->check(CLI::Validator(CLI::ExistingDirectory).description(""));
    app.add_option("--trace", options.trace_file, "Write the bunch trace; a .zst name compresses it")
        ->type_name("FILE");
    app.add_option("--trace-filter", options.trace_filter, "Trace only these, as in conn=ada,class=Pickup,actor=Door")
        ->type_name("TERMS");
    app.add_option("--dump-state", options.dump_file, "Write the state at the end")->type_name("FILE");
    app.add_flag("--tree", flags.print_tree, "Print the Manager graph at the end");
    add_link_flag(app, options);
    add_number<std::uint64_t>(app, "--seed", options.seed, "For the game's random numbers");
}

/// Throws `std::invalid_argument` for one that cannot be loaded.
inline std::vector<ModuleDefinition> load_modules(std::vector<std::string> files) {
    const bool is_default = files.empty();
    if (is_default) files.push_back(detail::bundled_module_file("arena"));
    std::vector<ModuleDefinition> modules;
    for (const std::string& file : files) {
        const Result<ModuleDefinition> module = load_module_file(file);
        if (!module) throw std::invalid_argument(module.error() + (is_default ? "; name a game with --module" : ""));
        modules.push_back(*module);
    }
    return modules;
}

/// Parses the command line, gets a host from `start`, and gives the exit code that `play` gives for it.
template <class Start, class Play>
int run(CLI::App& app, int argc, char** argv, const Start& start, const Play& play) {
    const auto complain = [&](std::string_view cause, int exit_code) {
        std::cerr << app.get_name() + ": " + printable(detail::without_secrets(std::string(cause))) + "\n";
        return exit_code;
    };
    bool has_started = false;
    try {
        detail::reserve_standard_streams();
        app.parse(argc, argv);
        detail::catch_stop_signals();
        detail::ignore_broken_pipes();
        detail::ignore_oversized_files();
        const auto host = start();
        has_started = true;
        return play(*host);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        return complain(error.what(), exit_bad_input);
    } catch (const std::invalid_argument& error) {
        return complain(error.what(), has_started ? exit_failure : exit_bad_input);
    } catch (const std::bad_alloc&) {
        return complain("there is not enough memory", exit_failure);
    } catch (const std::exception& error) {
        return complain(error.what(), exit_failure);
    } catch (...) {
        return complain("gameplay threw something that is no std::exception", exit_failure);
    }
}

}  // namespace sheaf::program
