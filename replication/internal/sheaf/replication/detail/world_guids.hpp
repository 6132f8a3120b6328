#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/detail/anchor.hpp>
#include <sheaf/replication/export.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace sheaf::detail {

/// The GUIDs of one visit to a level. They tell it from earlier visits, whose objects had the same paths.
struct WorldGuids {
    NetGuid world;
    NetGuid level;
    /// Dynamic GUIDs below this are of earlier worlds or of the game instance.
    NetGuid first_spawned{};

    bool operator==(const WorldGuids&) const = default;
};

/// What a client needs to load a level that was added to a world.
struct AddedLevel {
    NetGuid guid;
    std::string name{};
    std::string source{};
    std::string package{};
    std::uint64_t checksum = 0;
    bool operator==(const AddedLevel&) const = default;
};

struct AddedLevels {
    /// All that the client must have, oldest first. It unloads any other.
    std::vector<AddedLevel> loaded{};
    /// These are gone for good, so the client can forget the names in them.
    std::vector<NetGuid> removed{};
    bool operator==(const AddedLevels&) const = default;
};

/// Where one connection goes on after `Authority::restart`.
struct RestartPoint {
    std::uint64_t first_packet = 0;  ///< The server's earlier packets are for the old classes.
    std::uint64_t first_call = 0;    ///< The server has run the client's reliable calls before this one.
    bool operator==(const RestartPoint&) const = default;
};

/// The GUID by which a reference travels, pending or not; zero if it is null, gone or to a purely local object.
SHEAF_REPLICATION_API NetGuid guid_of(const AnchorPtr& target);

}  // namespace sheaf::detail
