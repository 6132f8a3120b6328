#include "simulation/trial.hpp"

#include "simulation/director.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/testing/detail/workers.hpp>

#include <fmt/format.h>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>
#include <stdexcept>
#include <utility>

namespace sheaf::testing {

template <class Archive>
void serialize(Archive& archive, Receipt& receipt) {
    archive(receipt.member, receipt.declaration, receipt.by_owner, receipt.by_groups, receipt.by_others, receipt.run,
            receipt.refused);
}

}  // namespace sheaf::testing

namespace sheaf::detail::simulation {

template <class Archive>
void serialize(Archive& archive, Finding& finding) {
    archive(finding.kind, finding.signature, finding.message);
}

template <class Archive>
void serialize(Archive& archive, Outcome& outcome) {
    archive(outcome.findings, outcome.bad_input, outcome.refusal, outcome.notes, outcome.was_restless, outcome.activity,
            outcome.receipts);
}

namespace {

// The first byte of a worker's message. A tick or a step is announced before it happens, since it may crash.
constexpr char tick_message = 't';
constexpr char step_message = 's';
constexpr char outcome_message = 'o';

void send_outcome(const Outcome& outcome, const SendMessage& send) {
    std::ostringstream bytes;
    bytes << outcome_message;
    cereal::BinaryOutputArchive{bytes}(outcome);
    send(bytes.str());
}

void play_match(const testing::SimulationOptions& options, const Staging& staging, const SendMessage& send,
                const std::function<void(ScriptedMatch&)>& take_steps) {
    Outcome outcome;
    try {
        ScriptedMatch match(options, staging, outcome, [&] { send(std::string(1, tick_message)); });
        take_steps(match);
        match.finish();
        // A game that has gone wrong may well crash as it is torn down, which must not hide the cause.
        if (!outcome.findings.empty()) send_outcome(outcome, send);
    } catch (const std::invalid_argument& error) {
        outcome.bad_input = error.what();
    } catch (const std::exception& error) {
        const std::string line = printable(error.what());
        if (outcome.findings.empty()) outcome.findings.push_back({FailureKind::error, line, line});
    }
    send_outcome(outcome, send);
}

/// The line of a crashed worker's output that most likely says why.
std::string last_words(std::string_view output) {
    constexpr std::size_t longest = 300;
    if (const std::size_t summary = output.rfind("SUMMARY: "); summary != std::string_view::npos)
        output = output.substr(0, output.find('\n', summary));
    output = output.substr(0, output.find_last_not_of(" \n") + 1);
    output.remove_prefix(output.rfind('\n') + 1);
    return printable(output.substr(0, longest));
}

Finding finding_of_death(const WorkerReport& report, Seconds hang_limit) {
    if (report.end == WorkerReport::End::hung) {
        return {FailureKind::hang, "hang",
                fmt::format("the game hung: one tick took more than {:g} s of CPU time, or slept for {:g} s",
                            hang_limit.count(), 12 * hang_limit.count())};
    }
    const std::string words = last_words(report.output);
    return {FailureKind::crash, report.cause,
            "the game crashed: " + report.cause + (words.empty() ? "" : ", after it printed: " + words)};
}

Outcome outcome_of(WorkerReport report, Seconds hang_limit) {
    Outcome outcome;
    for (const std::string& message : report.messages) {
        if (message.starts_with(tick_message)) {
            ++outcome[Activity::ticks];
        } else if (message.starts_with(step_message)) {
            outcome.steps.push_back(parse_step(std::string_view(message).substr(1)).value());
        } else {
            std::istringstream bytes(message.substr(1));
            cereal::BinaryInputArchive{bytes}(outcome);
        }
    }
    if (report.end != WorkerReport::End::finished && outcome.findings.empty())
        outcome.findings.push_back(finding_of_death(report, hang_limit));
    outcome.steps = with_waits_joined(outcome.steps);
    outcome.output = std::move(report.output);
    return outcome;
}

Isolation isolation_of(const testing::SimulationOptions& options) {
    return options.isolated ? Isolation::fresh_process : Isolation::none;
}

}  // namespace

void play_seeds(const testing::SimulationOptions& options, const std::function<bool(std::uint64_t, Outcome)>& take) {
    const auto work = [&](std::uint64_t seed, const SendMessage& send) {
        play_match(options, {seed, GrowthRule::suspicion}, send, [&](ScriptedMatch& match) {
            Director(options, seed, match, [&](const ScriptStep& step) { send(step_message + spell(step)); }).play();
        });
    };
    run_in_workers(options.first_seed, options.last_seed, {isolation_of(options), options.jobs, options.hang_limit},
                   work, [&](std::uint64_t seed, WorkerReport report) {
                       return take(seed, outcome_of(std::move(report), options.hang_limit));
                   });
}

Outcome play_script(const testing::SimulationOptions& options, const Staging& staging, const Script& script,
                    Seconds hang_limit) {
    const auto work = [&](std::uint64_t /*seed*/, const SendMessage& send) {
        play_match(options, staging, send, [&](ScriptedMatch& match) {
            for (const ScriptStep& step : script) match.take(step);
        });
    };
    Outcome outcome;
    run_in_workers(0, 0, {isolation_of(options), 1, hang_limit}, work,
                   [&](std::uint64_t /*seed*/, WorkerReport report) {
                       outcome = outcome_of(std::move(report), hang_limit);
                       return false;
                   });
    return outcome;
}

}  // namespace sheaf::detail::simulation
