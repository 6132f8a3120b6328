#pragma once

#include "authority/interest/spatial_grid.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// Where a view target is at this moment. Nothing if there is none, or its location is not finite.
inline std::optional<Vec3> live_location(const Actor* target) {
    if (target == nullptr) return std::nullopt;
    const Vec3& location = target->location;
    return std::isfinite(location.x + location.y + location.z) ? std::optional(location) : std::nullopt;
}

/// What the interest stage knows of one view target.
struct Viewpoint {
    /// Where distances are measured from. While the view target moves, it may lag by `SpatialGrid::viewpoint_slack`.
    std::optional<Vec3> location;
    std::optional<Vec3> last_target_location;
    ViewpointId id = 0;
    std::uint32_t player_id = 0;

    [[nodiscard]] bool is_up_to_date() const { return location == last_target_location; }
};

/// What the interest stage knows of one client, as of the last commit.
struct Viewer {
    Viewpoint first;  ///< Of the primary player's `view_target`. Most clients have no other.
    std::vector<Viewpoint> further;
    bool is_in_world = false;  ///< Its client has loaded the current world.
    bool is_entering = false;  ///< From then until the commit that opens its first view.
    bool needs_update = false;

    /// Calls `visit` with the location of each view target of each of the client's players.
    void for_each_viewpoint(const auto& visit) const {
        if (first.location) visit(*first.location);
        for (const Viewpoint& each : further) {
            if (each.location) visit(*each.location);
        }
    }
    /// From the nearest viewpoint. Nothing if there is none.
    [[nodiscard]] std::optional<float> distance_to(const Vec3& location) const {
        std::optional<float> nearest;
        for_each_viewpoint([&](const Vec3& viewpoint) {
            const float distance = glm::distance(location, viewpoint);
            nearest = std::min(nearest.value_or(distance), distance);
        });
        return nearest;
    }
    [[nodiscard]] bool is_up_to_date() const {
        return !needs_update && first.is_up_to_date() && std::ranges::all_of(further, &Viewpoint::is_up_to_date);
    }
};

}  // namespace sheaf::detail
