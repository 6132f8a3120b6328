#pragma once

#include <sheaf/sheaf.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace arena {

/// Where a team's pawns start. Clients leave it out when they load the level.
class SpawnPoint : public sheaf::Actor {
    SHEAF_CLASS(SpawnPoint, sheaf::Actor);

public:
    std::string team;

    static std::vector<SpawnPoint*> of_team(const sheaf::World& world, std::string_view team) {
        std::vector<SpawnPoint*> points = world.actors<SpawnPoint>();
        std::erase_if(points, [&](const SpawnPoint* point) { return point->team != team; });
        return points;
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) { type.server_only().field<&Self::team>("team"); }
};

}  // namespace arena
