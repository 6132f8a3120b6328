#pragma once

#include "run/plan.hpp"
#include "run/sheaf_run.hpp"

#include <nlohmann/json.hpp>

#include <string>

namespace sheaf::bench {

/// Gathers the runs of one plan, and returns each figure's median.
class Report {
public:
    explicit Report(Plan plan) : plan_(std::move(plan)) {}

    void add_sheaf(const SheafRun& run);
    void add_enet_floor(const Usage& usage);
    /// Takes what `run_colyseus` gives.
    void add_colyseus(const std::string& figures);

    std::string json() const;
    std::string table() const;

private:
    using Json = nlohmann::ordered_json;

    Json summary() const;

    Plan plan_;
    /// By contender, an array of its runs' figures.
    Json runs_ = Json::object();
};

}  // namespace sheaf::bench
