#pragma once

#include "authority/records.hpp"

#include <glm/geometric.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// Where an actor stands from a viewpoint. In the margin it stays as it was, so that it does not flicker.
enum class Zone : std::uint8_t { inside, margin, outside };

inline constexpr float margin_factor = 1.1F;

inline Zone zone_of(const Vec3& location, float radius, const std::optional<Vec3>& viewpoint) {
    if (!viewpoint) return Zone::outside;
    const Vec3 offset = location - *viewpoint;
    const float squared = glm::dot(offset, offset);
    // With no branch, since neighbours in a cell lie in any zone.
    return static_cast<Zone>(2 - int{squared <= radius * radius} -
                             int{squared <= radius * radius * margin_factor * margin_factor});
}

struct GridLayer;

struct GridCell {
    struct Entry {
        Vec3 location{0};
        float radius = 0;
        ActorRecord* actor = nullptr;
    };

    GridLayer* layer = nullptr;
    std::uint64_t key = 0;
    std::vector<Entry> actors;
    std::vector<LinkIndex> viewers;  ///< All that could see something in this cell.
};

/// The actors whose radii are about the same, in cells that suit that radius.
struct GridLayer {
    double cell_size = 0;
    std::unordered_map<std::uint64_t, GridCell> cells;
    std::vector<decltype(cells)::node_type> spare_cells;  ///< Those that fell empty, for the next that is needed.
};

/// Finds the pairs of an actor and a viewer whose zone a move changed, at a cost that follows what is nearby.
/// Cells divide x and y; distances are measured in all three dimensions.
class SpatialGrid {
public:
    using PairSink = FunctionRef<void(ActorRecord&, LinkIndex)>;

    void insert(ActorRecord& actor, const Vec3& location, float radius, PairSink changed);
    void move(ActorRecord& actor, const Vec3& location, PairSink changed);
    static void prefetch_move(const ActorRecord& actor);
    static void remove(ActorRecord& actor);

    void set_viewpoint(LinkIndex viewer, const std::optional<Vec3>& viewpoint, PairSink changed);
    /// How far a viewpoint may lag behind without anybody noticing.
    float viewpoint_slack() const { return smallest_radius_ / 100; }

private:
    GridLayer& layer_for(float radius);
    static void enter(GridCell& cell, const GridCell::Entry& entry);

    std::map<int, GridLayer> layers_;
    std::vector<std::optional<Vec3>> viewpoints_;
    float smallest_radius_ = 0;
};

}  // namespace sheaf::detail
