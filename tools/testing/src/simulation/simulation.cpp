#include "simulation/investigator.hpp"
#include "simulation/report.hpp"
#include "simulation/trial.hpp"

#include <sheaf/testing/simulation.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <utility>

namespace sheaf::testing {
namespace {

namespace simulation = detail::simulation;

SimulationOptions checked_simulation(SimulationOptions options) {
    const auto require = [](bool holds, const char* rule) {
        if (!holds) throw std::invalid_argument(rule);
    };
    constexpr Seconds longest_limit{86'400};
    require(options.net_mode == NetMode::dedicated_server || options.net_mode == NetMode::listen_server,
            "a simulation needs a dedicated or a listen server");
    require(options.jobs > 0, "a simulation needs at least one job");
    require(options.ticks > 0, "a simulation needs at least one tick");
    require(options.hang_limit >= Seconds(0.01) && options.hang_limit <= longest_limit,
            "the hang limit must be from 0.01 s to a day");
    require(options.shrink_limit >= Seconds(0) && options.shrink_limit <= longest_limit,
            "the shrink limit must be from 0 s to a day");
    // Clients look a level up by its name, so they must search the folder of one that is given as a file.
    if (options.level.ends_with(".toml")) {
        const std::string folder = std::filesystem::absolute(options.level).parent_path().string();
        if (std::ranges::count(options.content_dirs, folder) == 0) options.content_dirs.push_back(folder);
    }
    return options;
}

void throw_if_bad_input(const simulation::Outcome& outcome) {
    if (!outcome.bad_input.empty()) throw std::invalid_argument(outcome.bad_input);
}

}  // namespace

SimulationResult simulate(const SimulationOptions& options) {
    const SimulationOptions checked = checked_simulation(options);
    if (checked.last_seed < checked.first_seed) throw std::invalid_argument("the last seed is below the first");
    simulation::Report report(checked);
    simulation::Investigator investigator(checked, report);
    std::uint64_t restless_seeds = 0;
    std::uint64_t first_restless_seed = 0;
    simulation::play_seeds(checked, [&](std::uint64_t seed, const simulation::Outcome& outcome) {
        throw_if_bad_input(outcome);
        report.add_match(outcome);
        // A game that nobody can join would pass without having been played.
        if (outcome.findings.empty() && !outcome.refusal.empty() && !report.has_had_players())
            throw std::invalid_argument("no player could join: " + outcome.refusal);
        if (outcome.was_restless && restless_seeds++ == 0) first_restless_seed = seed;
        investigator.investigate(seed, outcome);
        return checked.keeps_going || !report.has_failures();
    });
    if (restless_seeds > 0) {
        report.add_note(fmt::format(
            "no client was compared in {} of the matches, from seed {} on, since they kept sending while paused",
            restless_seeds, first_restless_seed));
    }
    report.print_receipts();
    return std::move(report).finish();
}

SimulationResult replay(const SimulationOptions& options, const std::vector<std::string>& steps) {
    const SimulationOptions checked = checked_simulation(options);
    simulation::Script script;
    for (const std::string& sentence : steps) {
        Result<simulation::ScriptStep> step = simulation::parse_step(sentence);
        if (!step) throw std::invalid_argument(step.error());
        script.push_back(std::move(*step));
    }
    const simulation::Outcome outcome = simulation::play_script(
        checked, {checked.first_seed, simulation::GrowthRule::proof}, script, checked.hang_limit);
    throw_if_bad_input(outcome);

    simulation::Report report(checked);
    report.add_match(outcome);
    for (const std::string& note : outcome.notes) report.add_note(note);
    if (outcome.was_restless) report.add_note("the match kept sending while it was paused, so no client was compared");
    if (!outcome.findings.empty())
        simulation::Investigator(checked, report).report_replay(checked.first_seed, script, outcome);
    return std::move(report).finish();
}

}  // namespace sheaf::testing
