#include <properties.md.hpp>

namespace properties_test {

using docs::properties::Hero;
using docs::properties::OneHero;

TEST_CASE_METHOD(OneHero, "the manual's hero has its default, and its initial-only skin freezes") {
    CHECK(copy.skin.get() == "plain");
    CHECK_THROWS_AS(hero.skin = "gold", std::logic_error);
}

TEST_CASE_METHOD(OneHero, "a client's write to the manual's hero lasts until the server changes that property") {
    copy.health = 5;
    hero.speed = 1;
    match.settle();
    CHECK(copy.health.get() == 5);
    CHECK(copy.news.empty());
    CHECK(hero.health.get() == 100);

    hero.health = 90;
    match.settle();
    CHECK(copy.health.get() == 90);
}

TEST_CASE_METHOD(OneHero, "the manual's hero is told when its target leaves and when it returns") {
    Hero& rival = match.world().spawn<Hero>();
    hero.target = &rival;
    match.settle();
    copy.news.clear();

    rival.set_relevance(sheaf::Relevance::owner_only());
    match.settle();
    rival.set_relevance(sheaf::Relevance::always());
    match.settle();
    CHECK(copy.news == "no target;aiming;");
}

TEST_CASE("the manual's hero notifies a local player once, at the end of the tick") {
    sheaf::testing::Match match(
        {.modules = {docs::properties::heroes_module()}, .net_mode = sheaf::NetMode::standalone});
    Hero& hero = match.world().spawn<Hero>();
    match.step();
    hero.health -= 10;
    hero.health -= 20;
    CHECK(hero.news.empty());
    match.step();
    CHECK(hero.news == "hurt by 30;");
}

}  // namespace properties_test
