#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/world/engine.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace sheaf::detail::simulation {

/// What only the server knows of its actors: who owns each, and who is in its groups. It is remembered, since a
/// client still holds an actor for a while after the server has changed or destroyed it.
class ActorHistory {
public:
    /// Call it after each of the server's ticks.
    void update(const Engine& server);

    /// The last player who owned it, or empty.
    [[nodiscard]] std::string owner_of(NetGuid actor) const;
    /// Whether that player has been in the actor's group of that kind within the time that a packet can be under way.
    [[nodiscard]] bool shares_group(NetGuid actor, const std::string& player, std::size_t kind) const;
    /// Zero if none has been.
    [[nodiscard]] NetGuid last_destroyed() const { return last_destroyed_; }

private:
    std::map<NetGuid, std::string> owners_;
    std::map<std::tuple<NetGuid, std::string, std::size_t>, Seconds> last_in_group_;
    std::vector<NetGuid> living_;  ///< Sorted.
    NetGuid last_destroyed_;
    Seconds now_{0};
};

}  // namespace sheaf::detail::simulation
