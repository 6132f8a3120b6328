#include "authority/interest/level_table.hpp"

#include <sheaf/core/detail/connection_access.hpp>

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

/// A client may know names in a level that it never loaded, and can forget them only once it hears of the removal.
constexpr std::size_t most_untold_removals = 32;

bool is_owed_removals(const ChannelHomes& homes) {
    const auto is_unloaded = [&](NetGuid each) { return !homes.is_needed(each); };
    const auto is_urgent = [&](NetGuid each) { return is_unloaded(each) && homes.visited.contains(each); };
    return std::ranges::any_of(homes.removed, is_urgent) ||
           std::cmp_greater(std::ranges::count_if(homes.removed, is_unloaded), most_untold_removals);
}

bool admits_any_player(const Level& level, const ClientConnection& client) {
    return ConnectionAccess::any_player(client.player,
                                        [&](const Connection& player) { return is_admitted_to(level, player); });
}

}  // namespace

void LevelTable::add(const Level& level) {
    levels_[level.net_guid()] = {
        {level.net_guid(), level.name(), level.source_name(), level.outer()->name(), level.checksum()},
        records_.current_world(),
        &level};
    for (ClientConnection* client : connections_.all()) {
        if (admits_any_player(level, *client)) client->channels.homes().is_stale = true;
    }
}

void LevelTable::remove(NetGuid level) {
    const auto found = levels_.find(level);
    if (found == levels_.end()) return;
    found->second.live = nullptr;
    for (ClientConnection* client : connections_.all()) {
        ChannelHomes& homes = client->channels.homes();
        homes.removed.push_back(level);
        if (homes.visited.contains(level) || homes.removed.size() > most_untold_removals) homes.is_stale = true;
    }
    std::erase_if(levels_, [&](const auto& each) {
        const auto needs_it = [&](const ClientConnection* client) {
            return client->channels.homes().is_needed(each.first);
        };
        return each.second.live == nullptr && std::ranges::none_of(connections_.all(), needs_it);
    });
}

std::set<NetGuid> LevelTable::wanted_by(const ClientConnection& client, WorldNumber world) const {
    std::set<NetGuid> wanted;
    for (const auto& [guid, entry] : levels_) {
        const bool is_shown = entry.live != nullptr && admits_any_player(*entry.live, client);
        if (entry.world == world && (is_shown || client.channels.homes().is_needed(guid))) wanted.insert(guid);
    }
    return wanted;
}

bool LevelTable::has_changes(ClientConnection& client) const {
    ChannelHomes& homes = client.channels.homes();
    homes.release_kept_levels([&](ChannelSlot channel, Version version) {
        // An open that is sent early names a level that the client lacks, and so leaves the actor where it is.
        const Channel& state = client.channels[channel];
        return !state.is_closing() && !state.is_travelling && client.baseline_of(channel) >= version;
    });
    if (!homes.is_stale) return false;
    const WorldNumber world = client.channels.loaded_world();
    const std::set<NetGuid> wanted = wanted_by(client, world);
    // The levels of a world that has closed go with it.
    homes.is_stale = world == records_.current_world() ? wanted != homes.told() || is_owed_removals(homes)
                                                       : !std::ranges::includes(homes.told(), wanted);
    return homes.is_stale;
}

AddedLevels LevelTable::begin_changes(ClientConnection& client, WorldNumber world) const {
    ChannelHomes& homes = client.channels.homes();
    homes.tell(wanted_by(client, world));
    AddedLevels changes;
    for (const NetGuid guid : homes.told()) changes.loaded.push_back(levels_.at(guid).description);
    // A level that a channel of a later world needs has yet to be loaded.
    std::erase_if(homes.removed, [&](NetGuid each) {
        const auto entry = levels_.find(each);
        const bool is_over = !homes.told().contains(each) && (!homes.is_needed(each) || entry->second.world < world);
        if (is_over) changes.removed.push_back(each);
        return is_over;
    });
    for (const NetGuid guid : changes.removed) homes.visited.erase(guid);
    return changes;
}

}  // namespace sheaf::detail
