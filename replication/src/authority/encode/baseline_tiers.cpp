#include "authority/encode/baseline_tiers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sheaf::detail {

void BaselineTiers::choose(std::span<const Version> baselines, Version newest) {
    std::array<std::size_t, far_behind> by_age{};
    Tier lagging{newest};
    for (const Version baseline : baselines) {
        if (newest - baseline < far_behind)
            ++by_age.at(newest - baseline);
        else
            lagging = {std::min(lagging.baseline, baseline), lagging.connections + 1};
    }
    tiers_.clear();
    for (Version age = 0; age < far_behind; ++age) {
        if (by_age.at(age) > 0) tiers_.push_back({newest - age, by_age.at(age)});
    }

    // A number needs about one bit more each time that its baseline's age doubles.
    const auto cost_of_dropping = [&](const Tier& tier) {
        const auto age = [&](const Tier& each) { return static_cast<float>(newest - each.baseline + 1); };
        return static_cast<float>(tier.connections) * std::log2(age(*std::next(&tier)) / age(tier));
    };
    while (tiers_.size() > most_recent_tiers) {
        const auto dropped = std::ranges::min_element(tiers_.begin(), tiers_.end() - 1, {}, cost_of_dropping);
        std::next(dropped)->connections += dropped->connections;
        tiers_.erase(dropped);
    }
    if (lagging.connections > 0) tiers_.push_back(lagging);
}

std::size_t BaselineTiers::tier_for(Version baseline) const {
    return static_cast<std::size_t>(
        std::ranges::find_if(tiers_, [&](const Tier& each) { return each.baseline <= baseline; }) - tiers_.begin());
}

}  // namespace sheaf::detail
