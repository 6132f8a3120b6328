#pragma once

#include "report/figures.hpp"
#include "run/save_runs.hpp"

#include <array>
#include <string>

namespace sheaf::bench {

/// The table of autosaves, with one column for each of `save_rows`.
class SaveReport {
public:
    explicit SaveReport(Plan plan) : plan_(std::move(plan)) {}

    void add(std::size_t row, const SaveUsage& usage);
    [[nodiscard]] std::string json() const;
    [[nodiscard]] std::string table() const;

private:
    Plan plan_;
    std::array<Figures, save_rows.size()> runs_;
};

}  // namespace sheaf::bench
