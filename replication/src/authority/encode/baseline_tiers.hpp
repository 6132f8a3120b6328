#pragma once

#include <sheaf/replication/export.hpp>

#include "values/value_copies.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace sheaf::detail {

/// Rounds the connections' shared baselines down to a few *tiers*. An older baseline is always valid, and costs its
/// connections a few bits. Each tier that is saved spares an encode for each change.
class SHEAF_REPLICATION_API BaselineTiers {
public:
    /// Besides these, one more serves all that are far behind.
    static constexpr std::size_t most_recent_tiers = 3;

    BaselineTiers() { tiers_.reserve(far_behind + 1); }

    /// Takes each connection's baseline.
    void choose(std::span<const Version> baselines, Version newest);

    std::size_t size() const { return tiers_.size(); }
    /// They come newest first.
    Version baseline(std::size_t tier) const { return tiers_[tier].baseline; }
    /// The newest tier that is valid for one of the baselines.
    std::size_t tier_for(Version baseline) const;

private:
    static constexpr Version far_behind = 32;

    struct Tier {
        Version baseline = 0;
        std::size_t connections = 0;
    };

    std::vector<Tier> tiers_;
};

}  // namespace sheaf::detail
