#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace sheaf::soak {

/// The median of each quarter of a run's samples. Medians, since the number of players swings.
struct MemoryTrend {
    static constexpr std::size_t least_samples = 4;

    /// Needs `least_samples`.
    explicit MemoryTrend(std::vector<double> samples) {
        const auto start_of = [&](std::size_t quarter) {
            return samples.begin() + static_cast<std::ptrdiff_t>(samples.size() * quarter / quarters.size());
        };
        for (std::size_t quarter = 0; quarter < quarters.size(); ++quarter) {
            std::sort(start_of(quarter), start_of(quarter + 1));
            quarters.at(quarter) = start_of(quarter)[(start_of(quarter + 1) - start_of(quarter)) / 2];
        }
    }

    /// From the second quarter to the last. In the first, buffers still grow to their working size.
    double growth_percent() const { return 100 * (quarters[3] / quarters[1] - 1); }

    std::array<double, 4> quarters{};
};

}  // namespace sheaf::soak
