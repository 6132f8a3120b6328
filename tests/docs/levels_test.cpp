#include <levels.md.hpp>

namespace docs::levels {

TEST_CASE("levels.md: the level check points at the second game mode") {
    sheaf::Engine engine(
        {.modules = {{"checks", [](sheaf::ModuleBuilder& module) { module.add<NeedsOneMode>(); }}}, .is_editor = true});
    const sheaf::LevelReport report =
        sheaf::LevelCheck::run_all(engine, {.actors = {{"a", "GameMode"}, {"b", "GameMode"}}});
    REQUIRE(report.findings.size() == 1);
    CHECK(report.findings[0].actor == "b");
    CHECK(report.findings[0].is_error);
}

TEST_CASE("levels.md: a champion visits a cave alone, and survives a travel") {
    const auto choose = [](sheaf::Actor& mode) { static_cast<sheaf::GameMode&>(mode).pawn_class.set<Champion>(); };
    sheaf::testing::Match match(
        {.modules = {{"champions", [](sheaf::ModuleBuilder& module) { module.add<Champion>(); }}},
         .levels = {{.name = "town", .actors = {{"mode", "GameMode", choose}}},
                    {.name = "cave", .actors = {{"entrance", "Pawn"}}}}});
    const sheaf::testing::MatchClient& ada = match.join("ada");
    const sheaf::testing::MatchClient& bob = match.join("bob");
    Champion& hero = *match.world().find_actor<Champion>();
    hero.gold = 7;

    sheaf::Level& cave = enter_cave(match.world(), "party7", {&hero});
    match.settle();
    const sheaf::Ref<Champion> copy(ada.find(hero));
    CHECK(bob.world().actors<Champion>().size() == 1);

    leave_cave(match.world(), cave);
    REQUIRE(match.game().travel("town"));
    match.settle();
    REQUIRE(copy);
    CHECK(copy->gold == 7);
    CHECK(bob.find(hero) != nullptr);
    CHECK(ada.has_logged("now in town"));
}

}  // namespace docs::levels
