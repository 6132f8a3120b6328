#pragma once

#include "ground.hpp"
#include "match/arena_mode.hpp"
#include "match/scoreboard.hpp"
#include "props/spawn_point.hpp"

#include <algorithm>

namespace arena {

/// An editor subsystem: it exists in `sheaf-check`, which asks it about each level, and never in a match.
class SpawnPointCheck : public sheaf::LevelCheck {
    SHEAF_CLASS(SpawnPointCheck, sheaf::LevelCheck);

    void check(const sheaf::World& world, sheaf::LevelReport& report) override {
        if (world.find_actor<ArenaMode>() == nullptr) return;

        for (const std::string_view team : team_names) {
            if (SpawnPoint::of_team(world, team).empty())
                report.error("team " + std::string(team) + " has no SpawnPoint");
        }
        for (const SpawnPoint* point : world.actors<SpawnPoint>()) {
            if (std::ranges::count(team_names, point->team) == 0)
                report.error(*point, "its team is neither red nor blue");
            if (std::max(std::abs(point->location->x), std::abs(point->location->y)) > ground_reach) {
                report.error(*point, "it is off the ground");
            }
        }
    }
};

}  // namespace arena
