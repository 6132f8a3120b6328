#include "catch.hpp"
#include "rehearsal.hpp"
#include "scene/model.hpp"
#include "scene/soldiers.hpp"

#include <algorithm>

namespace sheaf::bench {
namespace {

/// On a field so small that each client sees many of the events, though not all.
Scene small_managers() {
    Scene scene = with_clients("managers", 2);
    scene.actors = 40;
    scene.changes = 10;
    scene.side_metres = 300;
    return scene;
}

}  // namespace

TEST_CASE("a tick of managers has the events that the manual lists") {
    Model model(scene_named("managers"));
    for (std::uint32_t tick = 0; tick < projectile_life_ticks; ++tick) model.step();
    const auto [moves, events] = model.step();

    CHECK(moves.size() == 1'000);
    CHECK(events.changes.size() == 220);
    CHECK(std::ranges::count_if(events.changes, [](auto& each) { return each.slot >= first_subsystem_slot; }) == 200);
    CHECK(events.shots.size() == 10);
    CHECK(model.projectiles().size() == 300);
    CHECK(events.multicasts.size() == 25);
    CHECK(std::ranges::count(events.multicasts, true, &Multicast::is_reliable) == 5);
}

TEST_CASE("the round trips of managers are spread from 20 to 200 ms") {
    const Scene scene = scene_named("managers");
    CHECK_THAT(2 * scene.link_of(0).delay.count(), WithinAbs(0.02, 1e-9));
    CHECK_THAT(2 * scene.link_of(99).delay.count(), WithinAbs(0.2, 1e-9));
    CHECK(scene.link_of(50).loss == 0.02);
}

TEST_CASE("managers ends exact on a poor link, and the server takes the inputs") {
    Rehearsal rehearsal(small_managers(), poor_link);
    rehearsal.play(60);
    CHECK(rehearsal.find_fault() == "");
    CHECK(rehearsal.stage().inputs_taken() > 2 * 40);
}

TEST_CASE("the final check finds whatever is wrong on a client of managers") {
    Rehearsal rehearsal(small_managers());
    rehearsal.play(40);
    REQUIRE(rehearsal.find_fault() == "");
    World& world = rehearsal.world_of(1);
    std::vector<CallLog::Entry>& calls = world.game_instance()->subsystem<CallLog>()->entries;

    SECTION("a struct's member, an element, a subsystem's value or an owner-only value") {
        const std::uint32_t slot = GENERATE(0U, first_item_slot, first_subsystem_slot, ammo_slot);
        Soldier& soldier = *world.actors<Soldier>().back();
        soldier.set_slot(slot, soldier.loadout()[slot] + 1);
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("with the loadout"));
    }
    SECTION("a projectile's value") {
        world.actors<Projectile>().back()->velocity.edit().x += 1;
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("client 1 has the wrong values for projectile"));
    }
    SECTION("a projectile that has expired") {
        world.spawn<Projectile>();
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("client 1 holds projectile 0, which is gone"));
    }
    SECTION("a projectile that is missing") {
        for (Projectile* each : rehearsal.server().world().actors<Projectile>()) each->destroy();
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("lacks projectile"));
    }
    SECTION("reliable calls that are missing") {
        std::erase_if(calls, [](const CallLog::Entry& each) { return each.is_reliable; });
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("client 1 missed a reliable call"));
    }
    SECTION("unreliable calls that are missing") {
        std::erase_if(calls, [](const CallLog::Entry& each) { return !each.is_reliable; });
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("unreliable calls"));
    }
    SECTION("a call that ran twice") {
        calls.push_back(calls.front());
        CHECK_THAT(rehearsal.find_fault(), ContainsSubstring("client 1 ran a call too many"));
    }
}

}  // namespace sheaf::bench
