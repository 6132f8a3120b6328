#include "simulation/actor_history.hpp"

#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/core/world/world.hpp>

#include <algorithm>
#include <span>

namespace sheaf::detail::simulation {

void ActorHistory::update(const Engine& server) {
    const World* world = server.game() != nullptr ? server.game()->current_world() : nullptr;
    if (world == nullptr) return;
    now_ = server.time();
    const std::vector<Connection*> players = server.game()->connections();
    std::vector<NetGuid> living;
    for (const Actor* actor : world->actors()) {
        const NetGuid guid = actor->net_guid();
        if (!guid) continue;
        living.push_back(guid);
        if (const Connection* owner = actor->owning_connection())
            owners_[guid] = owner->primary().player_name();
        else
            owners_.erase(guid);

        const std::span<const std::string> groups = ActorAccess::groups(*actor);
        for (std::size_t kind = 0; kind < groups.size(); ++kind) {
            for (const Connection* player : players) {
                if (!groups[kind].empty() && player->is_in_group(groups[kind]))
                    last_in_group_[{guid, player->primary().player_name(), kind}] = now_;
            }
        }
    }
    std::ranges::sort(living);
    for (const NetGuid guid : living_) {
        if (!std::ranges::binary_search(living, guid)) last_destroyed_ = guid;
    }
    living_ = std::move(living);
}

std::string ActorHistory::owner_of(NetGuid actor) const {
    const auto found = owners_.find(actor);
    return found != owners_.end() ? found->second : std::string();
}

bool ActorHistory::shares_group(NetGuid actor, const std::string& player, std::size_t kind) const {
    // Well above the delay, the jitter and the queue of any link that is drawn.
    constexpr Seconds longest_flight{2};
    const auto found = last_in_group_.find({actor, player, kind});
    return found != last_in_group_.end() && now_ - found->second <= longest_flight;
}

}  // namespace sheaf::detail::simulation
