#include <sheaf/testing.hpp>

#include <lifetimes.md.hpp>

namespace docs::lifetimes {

TEST_CASE("lifetimes.md: travel keeps the gold and replaces the mine") {
    sheaf::testing::Match match({.modules = {campaign_module()}, .levels = {{.name = "hills"}, {.name = "menu"}}});
    const sheaf::testing::MatchClient& ada = match.join("ada");
    match.step(150);
    match.settle_paused();
    CHECK(ada.world().subsystem<MineSubsystem>()->ore == 0);

    match.game().travel(sheaf::LevelDescription{.name = "hills"});
    match.step();
    match.settle_paused();
    CHECK(ada.world().subsystem<MineSubsystem>()->ore == 3);
    CHECK(ada.game().subsystem<CampaignSubsystem>()->gold == 3);

    match.game().travel(sheaf::LevelDescription{.name = "menu"});
    match.step();
    match.settle_paused();
    CHECK(ada.world().subsystem<MineSubsystem>() == nullptr);
}

TEST_CASE("lifetimes.md: players, parties, the census and the level check") {
    sheaf::Engine engine({.modules = {campaign_module()}, .is_editor = true});
    CHECK(sheaf::LevelCheck::run_all(engine, {}).findings.size() == 1);

    sheaf::World& world = engine.open_level({});
    CHECK(engine.game()->add_local_player("ada").subsystem<SettingsSubsystem>()->show_hints);
    CHECK_FALSE(engine.game()->add_local_player("bot", true).subsystem<SettingsSubsystem>()->show_hints);
    CHECK(start_party(*engine.game())->is_initialised());

    world.spawn<sheaf::Actor>();
    engine.tick(60s);
    world.spawn<sheaf::Actor>();
    CHECK(world.subsystem<CensusSubsystem>()->arrivals == 1);
}

TEST_CASE("lifetimes.md: a second player takes the couch, and a third is told why not") {
    sheaf::testing::Match match({.modules = {campaign_module()}});
    match.world().spawn<sheaf::GameMode>();
    auto& couch = *match.join("ada").game().subsystem<CouchSubsystem>();
    couch.press_start("bob");
    couch.press_start("cy");
    match.settle_paused();
    REQUIRE(couch.pawns_to_follow().size() == 2);
    CHECK(couch.pawns_to_follow().back()->player_state()->player_name.get() == "bob");
    CHECK(couch.notice == "refused: the server takes at most 2 players from one client");
}

TEST_CASE("lifetimes.md: a name tag is written on the server and for its own player") {
    sheaf::testing::Match match({.modules = {campaign_module()}, .link = {.loss = 0.2}});
    const auto& mode = match.world().spawn<sheaf::GameMode>();
    const sheaf::testing::MatchClient& ada = match.join("ada");
    const sheaf::testing::MatchClient& bob = match.join("bob");
    match.settle_paused();
    sheaf::Pawn& pawn = *mode.controller_of(ada.connection())->pawn();
    const NameTag& on_server = pawn.add_component<NameTag>();
    const NameTag& for_ada = ada.find(pawn)->add_component<NameTag>();
    const NameTag& for_bob = bob.find(pawn)->add_component<NameTag>();
    match.step();
    CHECK(on_server.text == "ada");
    CHECK(for_ada.text == "ada");
    CHECK(for_bob.text.empty());
}

}  // namespace docs::lifetimes
