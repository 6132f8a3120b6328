#pragma once

#include "scene/script.hpp"

#include <sheaf/core/world/world.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::bench {

class Specimen;

/// One row of the table of real classes.
struct ClassRow {
    std::string_view name;
    std::string title;
    /// The name of the row that this one is compared with.
    std::string_view baseline;
    Scene scene;
    std::function<Specimen&(World&, const ActorState&)> spawn;
    /// Whether the actors are dealt out among the players.
    bool has_owners = false;
    /// Whether each change destroys the oldest actor and spawns another, in place of `Specimen::change`.
    bool replaces_actors = false;

    /// Over all clients. A spawn and a destroy are an update each.
    double updates_per_tick() const { return (replaces_actors ? 2.0 : 1.0) * scene.changes * scene.clients; }
};

/// Every row, each after its baseline. `setting` is `broadcast`, at any scale.
std::vector<ClassRow> class_rows(const Scene& setting);
/// Throws `std::invalid_argument` if there is none.
ClassRow class_row_named(const Scene& setting, std::string_view name);

}  // namespace sheaf::bench
