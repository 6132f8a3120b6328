#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/core/detail/bundled_module.hpp>
#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/object/module.hpp>
#include <sheaf/core/world/local_player.hpp>
#include <sheaf/net/keys.hpp>
#include <sheaf/net/link_spec.hpp>
#include <sheaf/os/os.hpp>

#include <functional>
#include <limits>
#include <memory>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

// What the programs share: flags, the default module, and how errors become exit codes. Link `sheaf_program`.
namespace sheaf::program {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;

/// Throws `std::invalid_argument` with the message `flag: "text" problem`, as do the parsers below.
[[noreturn]] void reject_value(const std::string& flag, std::string_view text, const std::string& problem);
/// Takes decimal digits only. CLI11 would read `-1` as the largest number, and `010` as eight.
std::uint64_t parse_whole_number(const std::string& flag, std::string_view text, std::uint64_t min, std::uint64_t max);
template <class Number>
Number parse_whole_number(const std::string& flag, std::string_view text, Number min = 0) {
    return static_cast<Number>(parse_whole_number(flag, text, min, std::numeric_limits<Number>::max()));
}
PublicKey parse_public_key(const std::string& flag, const std::string& text);
bool is_bind_address(const std::string& text);

/// None in the stock programs. `sheaf_add_programs` generates another definition.
std::vector<ModuleDefinition> linked_modules();

/// Says that the arena stands in for a forgotten `--module`, and what to do about it.
std::string default_module_warning();

/// Loads the modules, and passes them to `start`. Throws `std::invalid_argument` for one that cannot be loaded.
///
/// With no `files` the game is the linked modules, or else the arena. The arena is refused if `strict`, and otherwise
/// gets a warning. If `start` rejects its input, the warning becomes part of that error, whose cause it may be.
void start_with_modules(std::vector<std::string> files, bool strict,
                        detail::FunctionRef<void(std::vector<ModuleDefinition>)> start);

/// A program's flags. It hides CLI11, so that the library is compiled once and not in each `main.cpp`.
class CommandLine {
public:
    using Text = const std::string&;

    CommandLine(Text program, Text description);
    ~CommandLine();

    /// For whatever else CLI11 offers, such as subcommands.
    CLI::App& app() { return *app_; }

    void add_version_flag();
    void add_flag(Text flag, bool& target, Text help);
    void add_option(Text flag, Text value_name, const std::function<void(Text)>& read, Text help);
    void add_text(Text flag, Text value_name, std::string& target, Text help);
    void add_real(Text flag, Text value_name, const std::function<void(double)>& read, Text help);
    void add_repeatable(Text flag, Text value_name, const std::function<void(Text)>& read, Text help);
    /// A repeatable `KEY=VALUE`. The last value of a key holds.
    void add_key_values(Text flag, KeyValues& target, Text help);
    template <class Number>
    void add_number(Text flag, auto& target, Text help) {
        add_option(flag, "N", [&target, flag](Text text) { target = parse_whole_number<Number>(flag, text); }, help);
    }
    /// What follows the flags; at least one.
    void add_arguments(Text name, Text value_name, std::vector<std::string>& target, Text help);
    void needs(Text flag, Text other);
    void excludes(Text flag, std::initializer_list<const char*> others);

    void add_content_flag(std::vector<std::string>& content_dirs);
    void add_link_flag(LinkSpec& conditions);
    void add_joining_flags(std::string& host, std::uint16_t& port, std::string& websocket_url,
                           std::string& player_name);

    /// Parses the flags, and returns the exit code of `body()`. An exception is printed as one line.
    /// `std::invalid_argument` counts as bad input.
    int run(int argc, char** argv, detail::FunctionRef<int()> body) {
        return run_main(argc, argv, [&](bool& /*has_started*/) { return body(); });
    }
    /// For a program that plays until it is asked to stop. It gets a pointer to a host from `start`, and returns the
    /// exit code of `play(host)`. `std::invalid_argument` counts as bad input only until `start` returns.
    int run(int argc, char** argv, const auto& start, const auto& play) {
        return run_main(argc, argv, [&](bool& has_started) {
            os::catch_stop_signals();
            const auto host = start();
            has_started = true;
            return play(*host);
        });
    }

private:
    int run_main(int argc, char** argv, detail::FunctionRef<int(bool&)> body);

    std::unique_ptr<CLI::App> app_;
};

/// The flags of sheaf-server and sheaf-client that have no field in their options.
struct CommonFlags {
    std::vector<std::string> module_files;
    bool print_tree = false;
    std::vector<std::string> secondary_names;
};

/// Call it once all flags are read, since `--bot` and `--login` hold for every player of the process.
void add_secondary_players(auto& options, const CommonFlags& flags) {
    for (const std::string& name : flags.secondary_names)
        options.secondary_players.push_back({.player_name = name, .is_bot = options.is_bot, .login = options.login});
}

/// `options` is a `ServerOptions` or a `ClientOptions`.
void add_common_flags(CommandLine& line, auto& options, CommonFlags& flags) {
    line.add_version_flag();
    const auto add_module = [&flags](const std::string& file) { flags.module_files.push_back(file); };
    line.add_repeatable("--module", "FILE", add_module,
                        detail::can_load_module_files()
                            ? "A game module; repeatable (default: the arena, with a warning)"
                            : "Refused: a static program cannot load a module");
    const auto add_player = [&flags](const std::string& name) { flags.secondary_names.push_back(name); };
    line.add_repeatable("--player", "NAME", add_player, "A further local player, as in split screen; repeatable");
    line.add_content_flag(options.content_dirs);
    line.add_key_values("--set", options.settings, "A setting for this side's gameplay; repeatable");
    line.add_flag("--strict", options.strict, "Make each warning about a gameplay mistake an error");
    line.add_text("--trace", "FILE", options.trace_file, "Write the bunch trace; a .zst name compresses it");
    line.add_text("--trace-filter", "TERMS", options.trace_filter,
                  "Trace only these, as in conn=ada,class=Pickup,actor=Door");
    line.add_text("--dump-state", "FILE", options.dump_file, "Write the state at the end");
    line.add_flag("--tree", flags.print_tree, "Print the Manager graph at the end");
    line.add_link_flag(options.link);
    line.add_number<std::uint64_t>("--seed", options.seed, "For the game's random numbers");
}

}  // namespace sheaf::program
