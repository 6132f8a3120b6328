#pragma once

#include "authority/capture/package_map.hpp"
#include "authority/capture/retained_object.hpp"

#include <span>
#include <vector>

namespace sheaf::detail {

/// A subobject that a bunch tells its client to remove.
struct Removal {
    NetGuid guid;
    std::uint32_t ended_before = 0;  ///< As in `PendingRemoval`.
    const Export* name = nullptr;
    bool is_hidden = false;
};

/// Which removals a bunch must hold.
struct RemovalQuery {
    Roles roles = 0;
    Version since = 0;
    /// Also those of default subobjects, however old: a client that makes the actor anew makes them too.
    bool with_defaults = false;
    /// By GUID.
    std::span<const RetainedObject* const> retained;
};

/// Fills `out` in the order in which the subobjects ended.
void find_removals(const ActorRecord& actor, const PackageMap& package_map, const RemovalQuery& query,
                   std::vector<Removal>& out);

}  // namespace sheaf::detail
