#pragma once

#include "simulation/outcome.hpp"

#include <sheaf/testing/simulation.hpp>

#include <map>
#include <set>
#include <string>

namespace sheaf::detail::simulation {

/// Gathers the outcomes of matches into a result, and words it.
class Report {
public:
    explicit Report(const testing::SimulationOptions& options) : options_(options) {}

    /// Counts a match, whatever it has found.
    void add_match(const Outcome& outcome);
    /// `remark` introduces the steps.
    void add_failure(testing::SimulationFailure failure, const std::string& remark);
    /// Each is printed once, at the end.
    void add_note(const std::string& note) { notes_.insert(note); }
    void print(const std::string& line);

    [[nodiscard]] bool has_failures() const { return !result_.passed(); }
    [[nodiscard]] bool has_had_players() { return total_[Activity::joins] > 0; }

    void print_receipts();
    /// Prints the notes and the totals.
    [[nodiscard]] testing::SimulationResult finish() &&;

private:
    const testing::SimulationOptions& options_;
    testing::SimulationResult result_;
    Outcome total_;
    std::set<std::string> notes_;
};

}  // namespace sheaf::detail::simulation
