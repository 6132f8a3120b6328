#include "castle/castle.hpp"
#include "catch.hpp"

// samples/format1.save is what `castle::furnish` saved in format 1. Never change it: add the new version beside it.
namespace stored_save {

using namespace castle;

void check_values(const Chest& chest) {
    CHECK(chest.is_open.get());
    CHECK(chest.debt.get() == std::numeric_limits<std::int64_t>::min());
    CHECK(chest.serial.get() == std::numeric_limits<std::uint64_t>::max());
    CHECK(chest.heat.get() == 0.1F);
    CHECK(chest.mass.get() == -1.0 / 3);
    CHECK(chest.metal.get() == Metal::gold);
    CHECK(chest.motto.get() == std::string("Tür\0zu", 7));
    CHECK(chest.bundle.get() == full_bundle());
    REQUIRE(chest.loot.size() == 2);
    CHECK(chest.loot[0].name() == "bread");
    CHECK_FALSE(chest.loot[1]);
    CHECK(chest.maybe == std::vector<std::optional<int>>{std::nullopt, -7});
    CHECK(chest.kind.get() == &chest.engine().class_of<Hound>());
    CHECK(chest.porter.name() == "Knight");
    CHECK(chest.shelf == std::pair(Vec2(1.5F, -2), Rotator{10, 20, 30}));
    CHECK(chest.lock->mark == 1);
    REQUIRE(chest.inners<Gem>().size() == 1);
    CHECK(chest.find_inner<Gem>()->mark == 2);
    CHECK(chest.keys.at("gem").get() == chest.find_inner<Gem>());
    CHECK_FALSE(chest.keys.at("none"));
    CHECK(chest.component<Banner>()->mark == 6);
}

void check_world(const World& world) {
    CHECK(world.time() > 1s);
    CHECK(world.subsystem<Season>()->mark == 5);
    CHECK(world.level().find_placed("rotten") == nullptr);
    const Chest& chest = chest_in(world.level());
    check_values(chest);

    const Level* crypt = world.find_level("crypt");
    REQUIRE(crypt != nullptr);
    CHECK(crypt->group() == "guards");
    CHECK(chest_in(*crypt).debt == 7);
    const Hound* hound = crypt->find_inner<Hound>();
    REQUIRE(hound != nullptr);
    CHECK(chest.guard.get().get() == hound);
    CHECK(hound->owner() == &chest);
    CHECK(hound->location.get() == Vec3(0.1F, 2, -3));
    CHECK(hound->group("party") == "blue");
    CHECK(hound->relevance().radius == 40);
    CHECK_FALSE(hound->inners<Gem>().at(0)->is_replicated());
}

void check_game(testing::Match& match) {
    REQUIRE(match.world().level().name() == "hall");
    CHECK(match.engine().time() > 1s);
    CHECK(match.engine().subsystem<Chronicle>()->mark == 4);
    check_world(match.world());

    const testing::MatchClient& ada = match.join("ada");
    match.settle();
    CHECK(match.world().find_actor<Knight>()->mark == 8);
    const Horse* horse = match.world().find_actor<Horse>();
    REQUIRE(horse != nullptr);
    CHECK(horse->location->x == 9);
    CHECK(match.game().subsystem<Treasury>()->champion.get().get() == horse);
    CHECK(ada.find(chest_in(match.world().level()))->find_inner<Gem>() == nullptr);
    CHECK(match.differences() == std::vector<std::string>{});

    REQUIRE(match.game().travel("tower"));
    match.step();
    CHECK(chest_in(match.world().level()).debt == 3);
    CAPTURE(match.log());
    CHECK_FALSE(match.has_logged("warning"));
}

TEST_CASE("A save of format 1 still loads whole, as does today's of the same game", "[sqlite]") {
    const support::TempFolder folder;
    testing::MatchOptions saving = options();
    saving.save_file = folder.path("castle.save");
    if (GENERATE(false, true)) {
        std::ostringstream bytes;
        bytes << std::ifstream(SAMPLES "/format1.save", std::ios::binary).rdbuf();
        folder.write("castle.save", bytes.str());
    } else {
        testing::Match match(saving);
        furnish(match);
    }
    testing::Match match(saving);
    check_game(match);
}

}  // namespace stored_save
