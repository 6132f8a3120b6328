#pragma once

#include <nlohmann/json.hpp>

namespace sheaf::bench {

/// Numbers and booleans by name, as the JSON report has them.
using Figures = nlohmann::ordered_json;

/// Takes an array of runs, and gives each number's median. A boolean is true only if it is true in every run.
/// `cpu_ms_runs` lists that figure for each run that has it, and `runs` has all the runs as they were.
Figures medians_of(const Figures& runs);

}  // namespace sheaf::bench
