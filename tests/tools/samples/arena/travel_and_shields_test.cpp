#include "arena_match.hpp"
#include "lifetimes/level_stats_subsystem.hpp"
#include "lifetimes/tournament_subsystem.hpp"
#include "shields/shield.hpp"

namespace arena_tests::travel_and_shields {
using namespace arena;

TEST_CASE("travel to the rooftop keeps the tournament and starts the level's counts again") {
    Duel match(true);
    match.step(150);
    match.settle_paused();
    const auto points = match.game().subsystem<TournamentSubsystem>()->points.get();
    REQUIRE(points.size() == 2);
    CHECK(match.ada.world().subsystem<LevelStatsSubsystem>()->shots_fired > 0);

    REQUIRE(match.server().execute("travel rooftop").ok);
    match.step();
    check_dumps_equal(match);
    CHECK(match.ada.world().level().name() == "rooftop");
    CHECK(match.ada.world().subsystem<LevelStatsSubsystem>()->shots_fired == 0);
    const auto& tournament = *match.ada.game().subsystem<TournamentSubsystem>();
    CHECK(tournament.levels_played == 2);
    CHECK(tournament.points.size() == 2);
    for (const auto& [name, before] : points) CHECK(tournament.points.at(name) >= before);

    CHECK(match.step_until([&] { return total_score(match.ada.world()) > 0; }, 150));
}

TEST_CASE("shields go on and off in a match, for late joiners too") {
    Duel match(false);
    ArenaPawn& pawn = *pawn_of(match.world(), "ada");
    CHECK(pawn.components().empty());

    REQUIRE(match.server().execute("feature activate shields").ok);
    pawn.take_damage(25, nullptr);
    CHECK(pawn.health == ArenaPawn::full_health);
    CHECK(pawn.component<ShieldGlow>() == nullptr);
    match.join("cy");
    check_dumps_equal(match);
    for (const MatchClient* client : match.clients()) {
        const auto* glow = client->find(pawn)->component<ShieldGlow>();
        REQUIRE(glow != nullptr);
        CHECK(glow->brightness() == 0.5F);
    }

    REQUIRE(match.server().execute("feature deactivate shields").ok);
    pawn.take_damage(25, nullptr);
    CHECK(pawn.health == ArenaPawn::full_health - 25);
    match.step();
    check_dumps_equal(match);
    for (const MatchClient* client : match.clients()) CHECK(client->find(pawn)->components().empty());
}

TEST_CASE("the level check passes the arena's levels, and finds a team without a spawn point") {
    sheaf::Engine editor({.modules = {arena_module()}, .is_editor = true});
    sheaf::LevelDescription level = *sheaf::load_level(editor, GENERATE("courtyard", "rooftop"));
    CHECK(sheaf::LevelCheck::run_all(editor, level).findings.empty());

    std::erase_if(level.actors, [](const auto& actor) { return actor.name.starts_with("blue_spawn"); });
    const sheaf::LevelReport report = sheaf::LevelCheck::run_all(editor, level);
    REQUIRE(report.findings.size() == 1);
    CHECK(report.findings[0].message == "team blue has no SpawnPoint");
}

}  // namespace arena_tests::travel_and_shields
