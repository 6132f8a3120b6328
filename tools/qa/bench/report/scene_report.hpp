#pragma once

#include "report/figures.hpp"
#include "run/plan.hpp"
#include "run/sheaf_run.hpp"

#include <string>

namespace sheaf::bench {

/// Gathers the runs of one plan, and returns each figure's median.
class SceneReport {
public:
    explicit SceneReport(Plan plan) : plan_(std::move(plan)) {}

    void add_sheaf(const SheafRun& run);
    void add_enet_floor(const Usage& usage);
    /// Takes what `run_colyseus` gives.
    void add_colyseus(const std::string& figures);

    std::string json() const;
    std::string table() const;

private:
    Figures summary() const;

    Plan plan_;
    /// By contender, an array of its runs' figures.
    Figures runs_ = Figures::object();
};

}  // namespace sheaf::bench
