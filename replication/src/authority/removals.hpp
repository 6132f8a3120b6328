#pragma once

#include "authority/call_targets.hpp"
#include "authority/records.hpp"

#include <span>
#include <vector>

namespace sheaf::detail {

/// A subobject that a bunch takes from its client.
struct Removal {
    NetGuid guid;
    NetGuid ended_after;  ///< As in `Departure`.
    const Export* name = nullptr;
    bool is_hidden = false;
};

/// Which removals a bunch must hold.
struct RemovalQuery {
    Audience audience = 0;
    Version since = 0;
    /// Also those of default subobjects, however old: a client that makes the actor anew makes them too.
    bool with_defaults = false;
    /// By `creation_order`.
    std::span<const PartingObject* const> parting;
};

/// Fills `out` in the order in which the subobjects ended.
void find_removals(const ActorRecord& actor, const RemovalQuery& query, std::vector<Removal>& out);

}  // namespace sheaf::detail
