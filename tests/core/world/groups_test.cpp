#include "rig.hpp"

namespace core_tests::groups {
using namespace sheaf;

class Misplaced : public Actor {
    SHEAF_CLASS(Misplaced, Actor);
    static void describe(ClassBuilder<Self>& type) { type.property<&Self::plan_>("plan").and_owner(); }
    Replicated<int> plan_ = 0;
};

TEST_CASE("each kind of group is inherited from the owner by itself") {
    Rig rig(module_of<>());
    auto& hero = rig.spawn();
    const auto& sword = rig.world().spawn<Actor>(&hero);
    auto& pet = rig.world().spawn<Actor>(&hero);
    pet.set_group("guild", "cats");
    hero.set_group("party", "seven");
    hero.set_group("guild", "wolves");
    CHECK(sword.group("guild") == "wolves");
    CHECK(pet.group("party") == "seven");
    CHECK(pet.group("guild") == "cats");
    CHECK(pet.group().empty());
    CHECK(pet.group("raid").empty());
    pet.set_group("guild", "");
    CHECK(pet.group("guild") == "wolves");
    pet.set_owner(nullptr);
    CHECK(pet.group("party").empty());

    for (std::size_t kind = 2; kind < max_group_kinds; ++kind) hero.set_group("kind" + std::to_string(kind), "a");
    SHEAF_CHECK_THROWS_SAYING(hero.set_group("one more", "a"), "more than 13 kinds of group");
    SHEAF_CHECK_THROWS_SAYING(rig.engine.load_module(module_of<Misplaced>("more")),
                              "Misplaced.plan: and_owner() goes after group_only()");
}

TEST_CASE("relevance rules combine as logic does, within their limits") {
    const Relevance close = Relevance::within(20);
    const Relevance party = Relevance::group("party");
    const Relevance guild = Relevance::group("guild");
    CHECK((party | Relevance::always()) == Relevance::always());
    CHECK((party & Relevance::always()) == party);
    CHECK((party | Relevance::owner_only()) == party);
    CHECK((party & Relevance::owner_only()) == Relevance::owner_only());
    CHECK((party | party) == party);
    CHECK((close & Relevance::within(100) & party) == (close & party));
    CHECK((close & (party | guild)) == ((close & party) | (close & guild)));
    CHECK((party | guild) != (party & guild));

    SHEAF_CHECK_THROWS_SAYING(party & guild & Relevance::group(), "at most two groups");
    SHEAF_CHECK_THROWS_SAYING(party | guild | close | Relevance::custom() | Relevance::group(),
                              "at most 4 alternatives");
    SHEAF_CHECK_THROWS_SAYING(party | Relevance::within(-1), "positive and finite");
}

}  // namespace core_tests::groups
