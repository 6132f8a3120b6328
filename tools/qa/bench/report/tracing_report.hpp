#pragma once

#include "report/figures.hpp"
#include "run/tracing_runs.hpp"

#include <array>
#include <cstddef>
#include <string>

namespace sheaf::bench {

/// What tracing costs, for each of `tracing_scenes` and `tracing_rows`.
class TracingReport {
public:
    /// Add a scene's rows in order. A ratio is to the last run of the first.
    void add(std::size_t scene, std::size_t row, const Usage& usage);

    [[nodiscard]] std::string json() const;
    [[nodiscard]] std::string table() const;

private:
    std::array<std::array<Figures, tracing_rows.size()>, tracing_scenes.size()> runs_;
};

}  // namespace sheaf::bench
