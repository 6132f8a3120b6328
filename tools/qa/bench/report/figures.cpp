#include "report/figures.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace sheaf::bench {

Figures medians_of(const Figures& runs) {
    Figures medians;
    for (const auto& [key, first] : runs.front().items()) {
        std::vector<Figures> values;
        for (const Figures& run : runs) values.push_back(run.at(key));
        std::ranges::sort(values, std::less());
        if (first.is_boolean()) {
            medians[key] = values.front();
        } else {
            const double sum = values[(values.size() - 1) / 2].get<double>() + values[values.size() / 2].get<double>();
            medians[key] = std::round(sum / 2 * 1e5) / 1e5;
        }
    }
    for (const Figures& run : runs) {
        if (run.contains("cpu_ms")) medians["cpu_ms_runs"].push_back(run["cpu_ms"]);
    }
    medians["runs"] = runs;
    return medians;
}

}  // namespace sheaf::bench
