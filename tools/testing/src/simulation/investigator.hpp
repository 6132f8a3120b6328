#pragma once

#include "simulation/outcome.hpp"
#include "simulation/report.hpp"
#include "simulation/scripted_match.hpp"
#include "simulation/shrinker.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>

namespace sheaf::detail::simulation {

/// Turns what a seed has found into a reported failure: it shrinks the steps, makes sure that they fail, and writes the
/// test and the traces.
class Investigator {
public:
    Investigator(const testing::SimulationOptions& options, Report& report) : options_(options), report_(report) {}

    /// Skips what it has reported before, and growth that turns out to end.
    void investigate(std::uint64_t seed, const Outcome& outcome);
    /// Reports the failure of those steps as they are.
    void report_replay(std::uint64_t seed, const Script& script, const Outcome& outcome);

private:
    void investigate_failure(std::uint64_t seed, const Finding& finding, const Script& script);
    void investigate_growth(std::uint64_t seed, const Finding& suspicion, const Script& script);
    [[nodiscard]] std::optional<Finding> reproduce(const Staging& staging, const Script& script, const Finding& like,
                                                   Seconds hang_limit) const;
    [[nodiscard]] Shrunk shrink_like(std::uint64_t seed, const Script& script, const Finding& like) const;
    void conclude(std::uint64_t seed, const Finding& finding, const Script& script, const std::string& remark);
    void write_files(testing::SimulationFailure& failure, const Script& script);

    const testing::SimulationOptions& options_;
    Report& report_;
    std::set<std::pair<FailureKind, std::string>> reported_;
    std::map<std::string, int> false_alarms_;  ///< By the signature of what grew for a while.
};

}  // namespace sheaf::detail::simulation
