#include "authority/interest/spatial_grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sheaf::detail {
namespace {

/// A viewer reaches this many cells to each side of its own.
constexpr int reach_in_cells = 2;
constexpr double layers_per_doubling = 4;
/// Spare capacity, so that moves seldom allocate.
constexpr std::size_t spare_entries = 8;
constexpr std::size_t most_spare_cells = 256;

struct CellCoordinates {
    std::int64_t x = 0;
    std::int64_t y = 0;

    bool operator==(const CellCoordinates&) const = default;
    std::uint64_t key() const { return static_cast<std::uint64_t>(x) << 32U | static_cast<std::uint32_t>(y); }
    bool reaches(const CellCoordinates& other) const {
        return std::abs(x - other.x) <= reach_in_cells && std::abs(y - other.y) <= reach_in_cells;
    }
};

CellCoordinates coordinates_of(const GridLayer& layer, const Vec3& location) {
    const auto along = [&](float value) {
        const double cell = std::floor(static_cast<double>(value) / layer.cell_size);
        return std::isnan(cell) ? 0 : static_cast<std::int64_t>(std::clamp(cell, -1e9, 1e9));
    };
    return {along(location.x), along(location.y)};
}

GridCell& cell_at(GridLayer& layer, const CellCoordinates& at) {
    if (const auto found = layer.cells.find(at.key()); found != layer.cells.end()) return found->second;
    if (!layer.spare_cells.empty()) {
        layer.spare_cells.back().key() = at.key();
        layer.cells.insert(std::move(layer.spare_cells.back()));
        layer.spare_cells.pop_back();
    }
    GridCell& cell = layer.cells[at.key()];
    cell.layer = &layer;
    cell.key = at.key();
    // Rounding inwards keeps the corners within the cell.
    constexpr float up = std::numeric_limits<float>::infinity();
    const auto edge = [&](std::int64_t index, float inwards) {
        constexpr double furthest = std::numeric_limits<float>::max();
        return std::nextafter(
            static_cast<float>(std::clamp(static_cast<double>(index) * layer.cell_size, -furthest, furthest)), inwards);
    };
    cell.low = {edge(at.x, up), edge(at.y, up)};
    cell.high = {edge(at.x + 1, -up), edge(at.y + 1, -up)};
    cell.viewers.reserve(spare_entries);
    return cell;
}

void drop_if_unused(GridCell& cell) {
    if (!cell.actors.empty() || !cell.viewers.empty()) return;
    GridLayer& layer = *cell.layer;
    auto node = layer.cells.extract(cell.key);
    if (layer.spare_cells.size() < layer.spare_cells.capacity()) layer.spare_cells.push_back(std::move(node));
}

template <class Visitor>
void for_each_in_reach(const CellCoordinates& centre, const Visitor& visitor) {
    for (std::int64_t x = centre.x - reach_in_cells; x <= centre.x + reach_in_cells; ++x) {
        for (std::int64_t y = centre.y - reach_in_cells; y <= centre.y + reach_in_cells; ++y)
            visitor(CellCoordinates{x, y});
    }
}

void move_viewer(GridLayer& layer, ViewpointId viewer, ConnectionIndex client, const std::optional<Vec3>& from,
                 const std::optional<Vec3>& to, SpatialGrid::PairSink changed) {
    const auto compare = [&](const GridCell& cell) {
        for (const auto& [location, radius, actor] : cell.actors) {
            if (zone_of(location, radius, from) != zone_of(location, radius, to)) changed(*actor, client);
        }
    };
    const CellCoordinates old_centre = coordinates_of(layer, from.value_or(Vec3(0)));
    const CellCoordinates new_centre = coordinates_of(layer, to.value_or(Vec3(0)));
    if (from) {
        for_each_in_reach(old_centre, [&](const CellCoordinates& at) {
            if (to && new_centre.reaches(at)) return;
            GridCell& cell = cell_at(layer, at);
            compare(cell);
            std::erase(cell.viewers, viewer);
            drop_if_unused(cell);
        });
    }
    if (to) {
        for_each_in_reach(new_centre, [&](const CellCoordinates& at) {
            GridCell& cell = cell_at(layer, at);
            compare(cell);
            if (!from || !old_centre.reaches(at)) cell.viewers.push_back(viewer);
        });
    }
}

}  // namespace

GridLayer& SpatialGrid::layer_for(float radius) {
    smallest_radius_ = layers_.empty() ? radius : std::min(smallest_radius_, radius);
    const auto step = static_cast<int>(std::ceil(std::log2(static_cast<double>(radius)) * layers_per_doubling));
    const auto [entry, is_new] = layers_.try_emplace(step);
    GridLayer& layer = entry->second;
    if (is_new) {
        layer.spare_cells.reserve(most_spare_cells);
        // The last factor guards against rounding.
        layer.cell_size = std::exp2(step / layers_per_doubling) * margin_factor * 1.001 / reach_in_cells;
        for (ViewpointId viewer = 0; viewer < viewpoints_.size(); ++viewer) {
            move_viewer(layer, viewer, clients_[viewer], std::nullopt, viewpoints_[viewer],
                        [](const ActorRecord&, ConnectionIndex) {});
        }
    }
    return layer;
}

void SpatialGrid::enter(GridCell& cell, const GridCell::Entry& entry) {
    places_[entry.actor->id] = {&cell, static_cast<std::uint32_t>(cell.actors.size())};
    cell.actors.push_back(entry);
}

void SpatialGrid::insert(const ActorRecord& actor, const Vec3& location, float radius, PairSink changed) {
    GridLayer& layer = layer_for(radius);
    GridCell& cell = cell_at(layer, coordinates_of(layer, location));
    if (cell.actors.size() + spare_entries > cell.actors.capacity())
        cell.actors.reserve((cell.actors.size() + spare_entries) * 3 / 2);
    enter(cell, {location, radius, &actor});
    for (const ViewpointId viewer : cell.viewers) {
        if (zone_of(location, radius, viewpoints_[viewer]) != Zone::outside) changed(actor, clients_[viewer]);
    }
}

void SpatialGrid::move(ActorId actor, const Vec3& location, PairSink changed) {
    const Place& place = places_[actor];
    GridCell::Entry& entry = place.cell->actors[place.index];
    const Vec3 from = std::exchange(entry.location, location);
    const GridCell::Entry moved{location, entry.radius, entry.actor};
    // A zone can change only for a viewer that is within the step's length of the margin. The slack covers rounding.
    const Vec3 step = glm::abs(location - from);
    const float reach = step.x + step.y + step.z + moved.radius / 1000;
    const float nearest = std::max(moved.radius - reach, 0.0F);
    const float furthest = moved.radius * margin_factor + reach;
    const auto compare = [&](const GridCell& cell) {
        for (const ViewpointId viewer : cell.viewers) {
            const std::optional<Vec3>& viewpoint = viewpoints_[viewer];
            const Vec3 offset = location - viewpoint.value_or(location);
            const float squared = glm::dot(offset, offset);
            if ((int{squared < nearest * nearest} | int{squared > furthest * furthest}) != 0) continue;
            if (zone_of(from, moved.radius, viewpoint) != zone_of(location, moved.radius, viewpoint))
                changed(*moved.actor, clients_[viewer]);
        }
    };
    const GridCell& cell = *place.cell;
    compare(cell);
    if (location.x > cell.low.x && location.x < cell.high.x && location.y > cell.low.y && location.y < cell.high.y)
        return;
    GridLayer& layer = *cell.layer;
    const CellCoordinates at = coordinates_of(layer, location);
    if (at.key() == cell.key) return;
    remove(actor);
    enter(cell_at(layer, at), moved);
    compare(*place.cell);
}

void SpatialGrid::prefetch_entry(ActorId actor) const {
    const Place& place = places_[actor];
    prefetch(place.cell->actors[place.index]);
    prefetch_line(place.cell->viewers.data());
}

void SpatialGrid::remove(ActorId actor) {
    if (!contains(actor)) return;
    const Place place = std::exchange(places_[actor], {});
    GridCell& cell = *place.cell;
    places_[cell.actors.back().actor->id].index = place.index;
    cell.actors[place.index] = cell.actors.back();
    cell.actors.pop_back();
    drop_if_unused(cell);
}

ViewpointId SpatialGrid::add_viewpoint(ConnectionIndex client) {
    if (free_viewpoints_.empty()) {
        viewpoints_.emplace_back();
        clients_.push_back(client);
        return static_cast<ViewpointId>(clients_.size() - 1);
    }
    const ViewpointId viewer = free_viewpoints_.back();
    free_viewpoints_.pop_back();
    clients_[viewer] = client;
    return viewer;
}

void SpatialGrid::set_viewpoint(ViewpointId viewer, const std::optional<Vec3>& viewpoint, PairSink changed) {
    const std::optional<Vec3> from = std::exchange(viewpoints_[viewer], viewpoint);
    for (auto& [step, layer] : layers_) move_viewer(layer, viewer, clients_[viewer], from, viewpoint, changed);
}

}  // namespace sheaf::detail
