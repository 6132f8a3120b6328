#pragma once

#include "report/figures.hpp"
#include "run/class_runs.hpp"

#include <span>
#include <string>

namespace sheaf::bench {

/// The table of real classes. A ratio is taken within each run, and is left out if the baseline was not measured.
class ClassReport {
public:
    ClassReport(const Plan& plan, std::span<const ClassResult> results);

    std::string json() const { return summary_.dump() + "\n"; }
    std::string table() const;

private:
    Figures summary_;
};

}  // namespace sheaf::bench
