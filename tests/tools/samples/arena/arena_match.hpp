#pragma once

#include "match/score_subsystem.hpp"
#include "module.hpp"
#include "player/arena_pawn.hpp"

#include <catch.hpp>
#include <sheaf/testing.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace arena_tests {

using sheaf::testing::Match;
using sheaf::testing::MatchClient;
using sheaf::testing::MatchOptions;

inline MatchOptions arena_options(std::uint64_t seed = 1) {
    return {.modules = {arena_module()}, .seed = seed, .trace = false};
}

/// The courtyard with two players, ada for red and bob for blue.
struct Duel : Match {
    explicit Duel(bool bots, MatchOptions options = arena_options())
        : Match(std::move(options)), ada(join("ada", {.is_bot = bots})), bob(join("bob", {.is_bot = bots})) {}

    MatchClient& ada;
    MatchClient& bob;
};

inline void check_dumps_equal(Match& match) {
    match.settle_paused();
    CHECK(match.differences() == std::vector<std::string>{});
}

/// Null if this side sees no such pawn.
inline arena::ArenaPawn* pawn_of(const sheaf::World& world, const std::string& player_name) {
    for (arena::ArenaPawn* pawn : world.actors<arena::ArenaPawn>()) {
        if (pawn->player_state() != nullptr && pawn->player_state()->player_name == player_name) return pawn;
    }
    return nullptr;
}

/// A subsystem of the match's Manager; null if this side has none.
template <class T>
T* match_subsystem(const sheaf::World& world) {
    const arena::MatchManager* manager = arena::MatchManager::of(world);
    return manager != nullptr ? manager->subsystem<T>() : nullptr;
}

inline int total_score(const sheaf::World& world) {
    const auto* score = match_subsystem<arena::ScoreSubsystem>(world);
    REQUIRE(score != nullptr);
    return score->total;
}

}  // namespace arena_tests
