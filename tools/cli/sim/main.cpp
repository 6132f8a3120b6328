// sheaf-sim: plays a game with random clients over random networks, and reports what goes wrong.

#include "own_game.hpp"

#include <sheaf/core/content/module_file.hpp>
#include <sheaf/host/program.hpp>
#include <sheaf/testing/simulation.hpp>

#include <charconv>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace {

namespace program = sheaf::program;

struct Arguments {
    std::vector<std::string> module_files;
    std::optional<std::string> seeds;
    sheaf::testing::SimulationOptions game{.trace_folder = "sim-traces"};
    program::OwnGameOptions own_game;
};

std::optional<std::uint64_t> parse_seed(std::string_view text) {
    std::uint64_t seed = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
    const bool is_good = error == std::errc() && end == text.data() + text.size() && seed < (std::uint64_t{1} << 63U);
    return is_good ? std::optional(seed) : std::nullopt;
}

void read_seeds(std::string_view text, auto& options) {
    const std::size_t dots = text.find("..");
    const auto first = parse_seed(text.substr(0, dots));
    const auto last = dots == std::string_view::npos ? first : parse_seed(text.substr(dots + 2));
    if (!first || !last || *last < *first) {
        program::reject_value("--seeds", text, "is not a seed, or a rising range such as 1..1000");
    }
    options.first_seed = *first;
    options.last_seed = *last;
}

template <class Number>
void add_count(program::CommandLine& line, const std::string& flag, Number& count, unsigned max, const char* help) {
    const auto read = [&count, flag, max](const std::string& text) {
        count = static_cast<Number>(program::parse_whole_number(flag, text, 1, max));
    };
    line.add_option(flag, "N", read, help);
}

void add_list(program::CommandLine& line, const char* flag, const char* value_name, std::vector<std::string>& list,
              const char* help) {
    line.add_repeatable(flag, value_name, [&list](const std::string& text) { list.push_back(text); }, help);
}

void add_game_flags(program::CommandLine& line, sheaf::testing::SimulationOptions& game) {
    line.add_content_flag(game.content_dirs);
    line.add_text("--level", "NAME_OR_FILE", game.level, "Where each match starts. Default: the modules' own");
    line.add_key_values("--set", game.settings, "A setting for every side's gameplay; repeatable");
    line.add_key_values("--login", game.login, "A login option for every player; repeatable");
    line.add_flag("--strict", game.strict, "Make each warning about a gameplay mistake a failure");
    line.add_real("--tick-rate", "HZ", [&game](double rate) { game.tick_rate = rate; }, "Ticks a second. Default: 30");
    const auto read_mode = [&game](const std::string& text) {
        if (text != "dedicated" && text != "listen")
            program::reject_value("--mode", text, "is not dedicated or listen");
        game.net_mode = text == "listen" ? sheaf::NetMode::listen_server : sheaf::NetMode::dedicated_server;
    };
    line.add_option("--mode", "MODE", read_mode, "dedicated (the default) or listen");
    add_list(line, "--feature", "NAME", game.features, "Keep this feature active; repeatable");
    line.add_flag("--no-features{false}", game.switches_features, "Never switch the other features on");
    add_list(line, "--travel", "LEVEL", game.destinations,
             "Where to travel; repeatable. Default: the first level, and all with a game mode");
    line.add_flag("--no-travel{false}", game.travels, "Never travel");
    line.excludes("--no-travel", {"--travel"});
    add_list(line, "--skip", "CLASS.CALL", game.skipped_calls, "Never make this call, request or input; repeatable");
    add_count(line, "--ticks", game.ticks, 10'000'000, "How long the longest matches are. Default: 600");
    line.add_flag("--keep-going", game.keeps_going, "Play all seeds, and report each different failure");
    add_list(line, "--secret", "CLASS.MEMBER", game.secrets,
             "Fail if any but its owner and groups receive this; repeatable");
    add_list(line, "--may-grow", "NAME", game.may_grow,
             "A class, CLASS.MEMBER, timers or queue that may grow; repeatable");
    add_count(line, "--growth-limit", game.growth_limit, 1'000'000, "How far a count may rise. Default: 128");
    line.add_real(
        "--hang-limit", "SECONDS", [&game](double limit) { game.hang_limit = sheaf::Seconds(limit); },
        "The CPU time that a tick may take. Default: 5");
    line.add_real(
        "--shrink-limit", "SECONDS", [&game](double limit) { game.shrink_limit = sheaf::Seconds(limit); },
        "How long to shrink a failure at most. Default: 30");
    for (const char* flag :
         {"--content", "--level", "--set", "--login", "--strict", "--tick-rate", "--mode", "--feature", "--no-features",
          "--travel", "--no-travel", "--skip", "--ticks", "--keep-going", "--secret", "--may-grow", "--growth-limit",
          "--hang-limit", "--shrink-limit"})
        line.needs(flag, "--module");
}

void print_line(const std::string& text) {
    std::cout << text << '\n' << std::flush;
}

bool play_users_game(Arguments& arguments) {
    read_seeds(arguments.seeds.value_or("1..100"), arguments.game);
    for (const std::string& file : arguments.module_files) {
        sheaf::Result<sheaf::ModuleDefinition> module = sheaf::load_module_file(file);
        if (!module) throw std::invalid_argument(module.error());
        arguments.game.modules.push_back(std::move(*module));
    }
    arguments.game.print = print_line;
    return sheaf::testing::simulate(arguments.game).passed();
}

bool play_sheafs_game(Arguments& arguments) {
    read_seeds(arguments.seeds.value_or("1..1000"), arguments.own_game);
    arguments.own_game.jobs = arguments.game.jobs;
    arguments.own_game.trace_folder = arguments.game.trace_folder;
    return program::play_own_game(arguments.own_game, print_line);
}

}  // namespace

int main(int argc, char** argv) {
    Arguments arguments{.own_game = {.program = argc > 0 ? argv[0] : "sheaf-sim"}};
    program::CommandLine line("sheaf-sim",
                              "Plays a game with random clients over random networks, and shrinks what fails to a few "
                              "steps.\nExample: sheaf-sim --module build/libstarter.so --seeds 1..200");
    line.add_version_flag();
    add_list(line, "--module", "FILE", arguments.module_files,
             "A game module; repeatable. Without one it checks Sheaf's promises in a game of its own");
    line.add_option(
        "--seeds", "A..B", [&](const std::string& text) { arguments.seeds = text; },
        "One seed, or a range with both its ends. Default: 1..100, or 1..1000 without a module");
    add_count(line, "--jobs", arguments.game.jobs, 256, "How many seeds to play at once. Default: 1");
    line.add_text("--traces", "DIR", arguments.game.trace_folder,
                  "Where a failure's traces and test go. Default: sim-traces");
    add_game_flags(line, arguments.game);
    add_count(line, "--threads", arguments.own_game.threads, 64,
              "Without a module: how many threads each server packs on. Default: 1");
    line.add_flag("--trace-all", arguments.own_game.traces_all,
                  "Without a module: write every seed's traces, whether or not it fails");
    line.excludes("--module", {"--threads", "--trace-all"});

    return line.run(argc, argv, [&] {
        const bool has_passed =
            arguments.module_files.empty() ? play_sheafs_game(arguments) : play_users_game(arguments);
        if (!std::cout) throw std::runtime_error("cannot write to standard output");
        return has_passed ? program::exit_success : program::exit_failure;
    });
}
