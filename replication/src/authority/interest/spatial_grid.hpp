#pragma once

#include "authority/capture/records.hpp"
#include "authority/interest/actor_channels.hpp"

#include <glm/geometric.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// An actor's distance from a viewpoint. The margin is hysteresis: in it, relevance stays as it was.
enum class Zone : std::uint8_t { inside, margin, outside };

inline constexpr float margin_factor = 1.1F;

inline Zone zone_of(const Vec3& location, float radius, const std::optional<Vec3>& viewpoint) {
    if (!viewpoint) return Zone::outside;
    const Vec3 offset = location - *viewpoint;
    const float squared = glm::dot(offset, offset);
    // A branch here would be mispredicted often, since the actors in one cell lie in all three zones.
    return static_cast<Zone>(2 - int{squared <= radius * radius} -
                             int{squared <= radius * radius * margin_factor * margin_factor});
}

/// A client has one for each of its view targets.
using ViewpointId = std::uint32_t;

struct GridLayer;

struct GridCell {
    struct Entry {
        Vec3 location{0};
        float radius = 0;
        const ActorRecord* actor = nullptr;
    };

    GridLayer* layer = nullptr;
    std::uint64_t key = 0;
    /// A point between these corners is surely in this cell.
    Vec2 low{0};
    Vec2 high{0};
    std::vector<Entry> actors;
    std::vector<ViewpointId> viewers;  ///< All that could see something in this cell.
};

/// The actors whose radii are about the same, in cells that suit that radius.
struct GridLayer {
    double cell_size = 0;
    std::unordered_map<std::uint64_t, GridCell> cells;
    std::vector<decltype(cells)::node_type> spare_cells;  ///< Empty cells, kept for reuse.
};

/// Finds the pairs of an actor and a client for which a move changed a zone, at a cost that follows what is nearby.
/// Cells divide x and y; distances are measured in all three dimensions.
class SpatialGrid {
public:
    using PairSink = FunctionRef<void(const ActorRecord&, ConnectionIndex)>;

    void add_actor(const ActorRecord& actor) {
        if (actor.id == places_.size()) places_.emplace_back();
    }
    /// Whether no actor has ever been on it.
    bool empty() const { return layers_.empty(); }
    bool contains(ActorId actor) const { return places_[actor].cell != nullptr; }

    void insert(const ActorRecord& actor, const Vec3& location, float radius, PairSink changed);
    void move(ActorId actor, const Vec3& location, PairSink changed);
    /// Does nothing if the actor is not on the grid.
    void remove(ActorId actor);
    /// The three steps that prepare a `move`.
    void prefetch_place(ActorId actor) const { prefetch(places_[actor]); }
    void prefetch_cell(ActorId actor) const { prefetch(*places_[actor].cell); }
    void prefetch_entry(ActorId actor) const;

    /// It is nowhere until it is set.
    [[nodiscard]] ViewpointId add_viewpoint(ConnectionIndex client);
    void set_viewpoint(ViewpointId viewer, const std::optional<Vec3>& viewpoint, PairSink changed);
    // These two report no pairs.
    void clear_viewpoint(ViewpointId viewer) {
        set_viewpoint(viewer, std::nullopt, [](const ActorRecord&, ConnectionIndex) {});
    }
    void remove_viewpoint(ViewpointId viewer) {
        clear_viewpoint(viewer);
        free_viewpoints_.push_back(viewer);
    }
    /// How far a moving viewpoint may lag. Not following each small step saves a scan of the cells around it.
    float viewpoint_slack() const { return smallest_radius_ / 100; }

private:
    struct Place {
        GridCell* cell = nullptr;
        std::uint32_t index = 0;  ///< Among the cell's actors.
    };

    GridLayer& layer_for(float radius);
    void enter(GridCell& cell, const GridCell::Entry& entry);

    std::vector<Place> places_;  ///< By `ActorId`.
    std::map<int, GridLayer> layers_;
    std::vector<std::optional<Vec3>> viewpoints_;  ///< By `ViewpointId`.
    std::vector<ConnectionIndex> clients_;         ///< Beside them, and read only when a zone has changed.
    std::vector<ViewpointId> free_viewpoints_;
    float smallest_radius_ = 0;
};

}  // namespace sheaf::detail
