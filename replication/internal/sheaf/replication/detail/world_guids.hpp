#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/detail/anchor.hpp>
#include <sheaf/replication/export.hpp>

namespace sheaf::detail {

/// The GUIDs of one visit to a level. They tell it from earlier visits, whose objects had the same paths.
struct WorldGuids {
    NetGuid world;
    NetGuid level;
    /// Dynamic GUIDs below this are of earlier worlds or of the game instance.
    NetGuid first_spawned{};

    bool operator==(const WorldGuids&) const = default;
};

/// The GUID by which a reference travels, pending or not; zero if it is null, gone or to a purely local object.
SHEAF_REPLICATION_API NetGuid guid_of(const AnchorPtr& target);

}  // namespace sheaf::detail
