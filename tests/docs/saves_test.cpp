#include <catch.hpp>
#include <saves.md.hpp>
#include <sheaf/testing.hpp>

namespace docs::saves {

class Rules : public sheaf::GameMode {
    SHEAF_CLASS(Rules, sheaf::GameMode);
    Rules() { pawn_class.set<Hero>(); }
};

SHEAF_MODULE(keep, module) {
    module.add<Gate, Item, Hero, Coffer, Rules>();
}

TEST_CASE("the saves page's game comes back from the page's store") {
    const sheaf::testing::MatchOptions options{
        .modules = {keep_module()},
        .levels = {{.name = "yard", .actors = {{"rules", "Rules"}, {"gate", "Gate"}}}},
        .save_store = std::make_shared<MapStore>()};
    for (int start = 0; start < 3; ++start) {
        sheaf::testing::Match match(options);
        match.join("ada");
        match.settle();
        Hero& hero = *match.world().find_actor<Hero>();
        CHECK(match.world().find_actor<Gate>()->visits++ == start);
        CHECK(hero.gold == 10 * start);
        CHECK(hero.inners<Item>().size() == 1);
        hero.gold += 10;
        REQUIRE(match.server().save());
    }
}

}  // namespace docs::saves
