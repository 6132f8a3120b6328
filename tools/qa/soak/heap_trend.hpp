#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace sheaf::soak {

/// The server's heap in use over the rounds of a soak, in KiB.
///
/// With players on it the heap swings by a tenth for minutes at a time, which would hide a small leak. So each round
/// ends with everybody gone, and the heap is compared at those times, when the server should hold the same.
struct HeapTrend {
    static constexpr std::size_t round_count = 4;

    struct Round {
        std::vector<double> busy{};  ///< Samples while bots came and went.
        double idle = 0;             ///< After the last had gone.
    };

    /// The median of the first round, which is the size that the server needs for its players.
    double working_size() const {
        std::vector<double> samples = rounds.front().busy;
        std::ranges::sort(samples);
        return samples.empty() ? rounds.front().idle : samples.at(samples.size() / 2);
    }

    /// The growth over two rounds at the median rate, as a share of the working size. A leak shows in every round, and
    /// a table that doubles only in one.
    double idle_growth_percent() const {
        std::array<double, round_count - 1> steps{};
        for (std::size_t i = 0; i < steps.size(); ++i) steps.at(i) = rounds.at(i + 1).idle - rounds.at(i).idle;
        std::ranges::sort(steps);
        return 100 * 2 * steps.at(steps.size() / 2) / working_size();
    }

    /// What piles up only while players stay is gone by the end of a round. It shows as a heap whose lowest point in a
    /// round's last quarter is above the highest of its second quarter. This is by how much, in the round with the
    /// least.
    double busy_growth_percent() const {
        std::array<double, round_count> growths{};
        std::ranges::transform(rounds, growths.begin(), [](const Round& round) {
            const auto quarter = std::ssize(round.busy) / 4;
            if (quarter == 0) return 0.0;
            const double early_peak = *std::max_element(round.busy.begin() + quarter, round.busy.begin() + 2 * quarter);
            return 100 * (*std::min_element(round.busy.end() - quarter, round.busy.end()) / early_peak - 1);
        });
        return std::ranges::min(growths);
    }

    std::array<Round, round_count> rounds{};
};

}  // namespace sheaf::soak
