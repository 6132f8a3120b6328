#include "simulation/investigator.hpp"

#include "simulation/test_source.hpp"
#include "simulation/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace sheaf::detail::simulation {
namespace {

/// One cause of growth may end where another does not, so a count is not cleared by its first false alarm.
constexpr int most_false_alarms = 3;

bool is_death(FailureKind kind) {
    return kind == FailureKind::crash || kind == FailureKind::hang;
}

/// A failure that came in a late round of repeated steps needs as many rounds again.
Staging staging_for(std::uint64_t seed, FailureKind kind) {
    return {seed, kind == FailureKind::growth ? GrowthRule::glance : GrowthRule::suspicion};
}

std::string remark_on_shrinking(const Script& before, const Shrunk& after) {
    if (after.script.empty()) return "  It takes no step at all: the server need only run.";
    return fmt::format("  These steps lead to it, shrunk from {}{}:", before.size(),
                       after.ran_out_of_time ? " until the shrink limit ran out" : "");
}

}  // namespace

void Investigator::investigate(std::uint64_t seed, const Outcome& outcome) {
    for (const Finding& finding : outcome.findings) {
        if (report_.has_failures() && !options_.keeps_going) return;
        if (reported_.contains({finding.kind, finding.signature})) continue;
        if (finding.kind != FailureKind::growth)
            investigate_failure(seed, finding, outcome.steps);
        else if (false_alarms_[finding.signature] < most_false_alarms)
            investigate_growth(seed, finding, outcome.steps);
    }
}

void Investigator::report_replay(std::uint64_t seed, const Script& script, const Outcome& outcome) {
    report_.print(fmt::format("seed {}: {}", seed, outcome.findings.front().message));
    conclude(seed, outcome.findings.front(), script, "  The steps:");
}

std::optional<Finding> Investigator::reproduce(const Staging& staging, const Script& script, const Finding& like,
                                               Seconds hang_limit) const {
    for (const Finding& found : play_script(options_, staging, script, hang_limit).findings) {
        if (found.kind == like.kind && found.signature == like.signature) return found;
    }
    return std::nullopt;
}

Shrunk Investigator::shrink_like(std::uint64_t seed, const Script& script, const Finding& like) const {
    // Each try that hangs costs the whole limit. The result is confirmed with the real one.
    const Seconds hang_limit = like.kind == FailureKind::hang ? options_.hang_limit / 10 : options_.hang_limit;
    const auto still_fails = [&](const Script& each) {
        return reproduce(staging_for(seed, like.kind), each, like, hang_limit).has_value();
    };
    return shrink(script, still_fails, options_.shrink_limit);
}

void Investigator::investigate_failure(std::uint64_t seed, const Finding& finding, const Script& script) {
    const Shrunk shrunk = shrink_like(seed, script, finding);
    const std::optional<Finding> confirmed =
        reproduce(staging_for(seed, finding.kind), shrunk.script, finding, options_.hang_limit);
    report_.print(fmt::format("seed {}: {}", seed, confirmed.value_or(finding).message));
    if (confirmed) return conclude(seed, *confirmed, shrunk.script, remark_on_shrinking(script, shrunk));
    conclude(seed, finding, script,
             "  It did not happen again, so the game may depend on a clock, an address or unseeded random numbers. "
             "The steps were:");
}

void Investigator::investigate_growth(std::uint64_t seed, const Finding& suspicion, const Script& script) {
    // A proof takes minutes of game time, which only a short script makes cheap.
    const Shrunk shrunk = shrink_like(seed, script, suspicion);
    const Outcome proof = play_script(options_, {seed, GrowthRule::proof}, shrunk.script, options_.hang_limit);
    if (proof.findings.empty()) {
        ++false_alarms_[suspicion.signature];
        return;
    }
    // The long match may also have ended in a failure of another kind, such as a queue that overflows.
    const Finding& first = proof.findings.front();
    const bool is_new = !reported_.contains({first.kind, first.signature});
    reported_.emplace(suspicion.kind, suspicion.signature);
    for (const Finding& each : proof.findings) {
        reported_.emplace(each.kind, each.signature);
        if (is_new)
            report_.print(&each == &first ? fmt::format("seed {}: {}", seed, each.message) : "  and " + each.message);
    }
    if (is_new) conclude(seed, first, shrunk.script, remark_on_shrinking(script, shrunk));
}

void Investigator::conclude(std::uint64_t seed, const Finding& finding, const Script& script,
                            const std::string& remark) {
    reported_.emplace(finding.kind, finding.signature);
    testing::SimulationFailure failure{finding.kind, seed, finding.message, spell(script)};
    failure.test = test_source(options_, failure);
    if (!options_.trace_folder.empty()) write_files(failure, script);
    report_.add_failure(std::move(failure), remark);
}

void Investigator::write_files(testing::SimulationFailure& failure, const Script& script) {
    const std::string folder = fmt::format("{}/seed-{}", options_.trace_folder, failure.seed);
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error)
        return report_.print(fmt::format("  no test and no traces: cannot create {}: {}", folder, error.message()));
    const auto write = [&](const std::string& name, const std::string& text) {
        if (text.empty()) return true;
        std::ofstream file(folder + "/" + name, std::ios::binary);
        if (file << text << std::flush) return true;
        report_.print(fmt::format("  cannot write {}/{}", folder, name));
        return false;
    };
    if (!write("replay_test.cpp", failure.test)) return;
    failure.folder = folder;
    write("CMakeLists.txt", test_project(options_));

    // A few rounds show a leak, and a trace for each of a hundred players would not help.
    Staging staging{failure.seed, failure.kind == FailureKind::growth ? GrowthRule::glance : GrowthRule::proof};
    if (is_death(failure.kind)) {
        // A process that dies loses the end of its traces, so the traced match stops short of the tick that kills it.
        Outcome death =
            play_script(options_, staging, script, options_.hang_limit / (failure.kind == FailureKind::hang ? 10 : 1));
        write("output.log", death.output);
        staging.last_tick = std::max<std::uint64_t>(death[Activity::ticks], 1) - 1;
    }
    staging.folder = folder;
    const Outcome traced = play_script(options_, staging, script, options_.hang_limit);
    if (!traced.bad_input.empty()) report_.print("  no traces: " + traced.bad_input);
}

}  // namespace sheaf::detail::simulation
