#pragma once

#include "authority/client_connection.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/world/level.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <map>
#include <set>

namespace sheaf::detail {

/// Whether the player may see what is in the level.
inline bool is_admitted_to(const Level& level, const Connection& player) {
    return level.group().empty() || ConnectionAccess::counts_in_group(player, level.group());
}

/// The added levels, and which of them each client should have: those that a player of it is admitted to, and those
/// that its channels still need. A removed level stays here for as long as any channel does.
class LevelTable {
public:
    LevelTable(const RecordTable& records, const ConnectionTable& connections)
        : records_(records), connections_(connections) {}

    /// It has its GUID.
    void add(const Level& level);
    void remove(NetGuid level);

    // See `Authority::has_level_changes`.
    [[nodiscard]] bool has_changes(ClientConnection& client) const;
    [[nodiscard]] AddedLevels begin_changes(ClientConnection& client, WorldNumber world) const;

private:
    struct Entry {
        AddedLevel description;
        WorldNumber world = 0;
        const Level* live = nullptr;
    };

    [[nodiscard]] std::set<NetGuid> wanted_by(const ClientConnection& client, WorldNumber world) const;

    const RecordTable& records_;
    const ConnectionTable& connections_;
    std::map<NetGuid, Entry> levels_;
};

}  // namespace sheaf::detail
