#include "scene/final_check.hpp"
#include "catch.hpp"
#include "rehearsal.hpp"
#include "scene/game.hpp"

#include <algorithm>
#include <set>

namespace sheaf::bench {

TEST_CASE("the final check finds whatever is wrong on a client") {
    Rehearsal rehearsal({"broadcast", 20, 2, 5});
    rehearsal.play(3);
    REQUIRE(rehearsal.find_fault() == "");
    World& world = rehearsal.world_of(1);
    Walker& walker = *world.actors<Walker>().back();

    SECTION("a value") {
        const int field = GENERATE(range(0, 6));
        if (field < 3) walker.location.edit()[field] += 0.01F;
        if (field == 3) ++walker.yaw;
        if (field == 4) ++walker.health;
        if (field == 5) ++walker.team;
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("client 1 has actor"));
    }
    SECTION("a name") {
        walker.nickname = "nobody";
        CHECK(rehearsal.find_fault() == "client 1 holds the unknown actor \"nobody\"");
    }
    SECTION("an actor twice") {
        world.spawn<Walker>().set_state(walker.state());
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("twice"));
    }
    SECTION("a tick too few") {
        CHECK(FinalCheck({"broadcast", 20, 2, 5}, 4).find_fault(1, world).has_value());
    }
}

TEST_CASE("the final check takes nothing on the server's word") {
    Rehearsal rehearsal({"royale", 500, 1, 10, true});
    rehearsal.play(3);
    REQUIRE(rehearsal.find_fault() == "");
    const std::vector<Walker*> walkers = rehearsal.server().world().actors<Walker>();

    SECTION("it shows too much") {
        for (Walker* walker : walkers) walker->set_relevance(Relevance::always());
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("m away"));
    }
    SECTION("it shows too little") {
        for (Walker* walker : walkers) walker->set_relevance(Relevance::within(1));
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("client 0 lacks actor"));
    }
    SECTION("it has lost an actor") {
        walkers.front()->destroy();
        CHECK(rehearsal.find_fault().starts_with("client 0 lacks actor"));
    }
}

TEST_CASE("a tick moves different actors by up to 20 cm, and one move in ten sets the health") {
    Script script(scene_named("broadcast"));
    std::set<int> steps;
    std::set<std::uint32_t> ever_moved;
    int health_changes = 0;
    for (int tick = 0; tick < 100; ++tick) {
        std::set<std::uint32_t> moved;
        for (const Move& move : script.next_moves()) {
            moved.insert(move.actor);
            steps.insert({move.step_x, move.step_y});
            health_changes += move.health ? 1 : 0;
        }
        REQUIRE(moved.size() == 200);
        ever_moved.merge(moved);
    }
    CHECK(ever_moved.size() == 2'000);
    CHECK(steps.size() == 41);
    CHECK(*steps.begin() == -20);
    CHECK(*steps.rbegin() == 20);
    CHECK_THAT(health_changes, WithinAbs(2'000, 150));
}

}  // namespace sheaf::bench
