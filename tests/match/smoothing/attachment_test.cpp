#include "sky.hpp"

namespace sky::attachment {

const Quat quarter_turn = glm::angleAxis(glm::radians(90.0F), Vec3(0, 0, 1));

bool is_near(Vec3 a, Vec3 b) {
    return glm::distance(a, b) < 0.005F;
}

TEST_CASE("attached actors move and turn with their parents, until they are detached or those are gone") {
    Sky sky;
    auto& gun = sky.world().spawn<race::Runner>();
    auto& turret = sky.world().spawn<Flyer>();
    auto& ship = sky.world().spawn<Flyer>();
    ship.location = Vec3(10, 0, 0);
    turret.location = Vec3(12, 0, 0);
    gun.attach_to(turret, {1, 0, 1});
    turret.attach_to(ship);
    CHECK(is_near(turret.location, {12, 0, 0}));

    ship.orientation = quarter_turn;
    sky.step();
    CHECK(is_near(turret.location, {10, 2, 0}));
    CHECK(is_near(gun.location, {10, 3, 1}));
    CHECK_THAT(gun.rotation->yaw, WithinAbs(90, 0.01));
    sky.play(1s);
    CHECK(sky.differences().empty());
    CHECK(sky.ada.find(turret)->attach_parent() == sky.ada.find(ship));
    CHECK_THROWS_WITH(ship.attach_to(gun), ContainsSubstring("which moves with it"));
    CHECK_THROWS_WITH(sky.ada.find(gun)->detach_from_parent(), ContainsSubstring("only the authority"));

    gun.detach_from_parent();
    ship.location += Vec3(5, 0, 0);
    sky.step();
    ship.destroy();
    sky.play(2s);
    CHECK(is_near(gun.location, {10, 3, 1}));
    CHECK(turret.attach_parent() == nullptr);
    CHECK(is_near(sky.ada.find(turret)->location.smoothed(), {15, 2, 0}));
    CHECK(sky.differences().empty());
}

TEST_CASE("an attached actor is drawn on its parent, be that predicted or interpolated, and is hit there") {
    Sky sky({.tick_rate = 60, .link = lossy_link});
    const MatchClient& bob = sky.join("bob");
    auto& shooter = sky.enter<race::Runner>(&bob);
    auto& runner = sky.enter<race::Runner>(&sky.ada);
    auto& hat = sky.world().spawn<Flyer>();
    hat.attach_to(runner, {0, 0, 2});
    sky.play(2s);
    std::vector<float> misses;
    shooter.after_step = [&](const race::Move& input, const Step& /*step*/) {
        if (input.shot_at) misses.push_back(glm::distance(*input.shot_at, hat.location.as_seen_by(bob.connection())));
    };

    sky.ada.find(runner)->set_input(race::Move{{1, 0}});
    sky.play(2s, [&] {
        for (const MatchClient* each : sky.clients())
            CHECK(
                is_near(each->find(hat)->location.smoothed(), each->find(runner)->location.smoothed() + Vec3(0, 0, 2)));
        bob.find(shooter)->set_input(race::Move{.shot_at = bob.find(hat)->location.smoothed()});
    });
    CHECK(race::percentile(misses, 0.95) < 0.02F);

    hat.detach_from_parent();
    Course course;
    sky.play(2s, [&] { course.see(sky.ada.find(hat)->location.smoothed().x); });
    CHECK(course.longest_move < 0.25F);
    CHECK(is_near(sky.ada.find(hat)->location.smoothed(), hat.location));
}

TEST_CASE("actors that ride on a moving parent cost a fraction of what they would by themselves") {
    const auto bytes_with = [](bool is_attached) {
        Sky sky;
        auto& ship = sky.world().spawn<Flyer>();
        Sky::animate(ship, [&ship](float time) { ship.location = Vec3(10 * time, 0, 0); });
        for (int index = 0; index < 50; ++index) {
            auto& rider = sky.world().spawn<Flyer>();
            if (is_attached)
                rider.attach_to(ship, {0, index, 0});
            else
                Sky::animate(rider, [&rider, index](float time) { rider.location = Vec3(10 * time, index, 0); });
        }
        sky.play(1s);
        const double bytes = sky.bytes_in(2s);
        sky.settle_paused();
        CHECK(sky.differences().empty());
        return bytes;
    };
    CHECK(bytes_with(true) < bytes_with(false) / 4);
}

TEST_CASE("a player who rides is not corrected for it") {
    Sky sky;
    auto& rider = sky.enter<race::Runner>(&sky.ada);
    auto& ship = sky.world().spawn<Flyer>();
    rider.attach_to(ship);
    Sky::animate(ship, [&ship](float /*time*/) { ship.location += Vec3(0.1, 0, 0); });
    sky.play(2s);
    const std::uint64_t corrections = sky.ada.engine().smoothing().corrections();
    sky.play(
        1s, [&] { CHECK(is_near(sky.ada.find(rider)->location.smoothed(), sky.ada.find(ship)->location.smoothed())); });
    CHECK(sky.ada.engine().smoothing().corrections() == corrections);
    CHECK(sky.ada.find(rider)->location.predicted() == *sky.ada.find(rider)->location);
}

TEST_CASE("an attachment between placed actors is saved") {
    const MatchOptions options{.levels = {{.name = "dock", .actors = {{"ship", "Flyer"}, {"turret", "Flyer"}}}},
                               .save_store = sheaf::make_memory_save_store()};
    {
        const Sky sky(options);
        sky.world().level().find_placed("turret")->attach_to(*sky.world().level().find_placed("ship"), {1, 2, 3});
        REQUIRE(sky.server().save());
    }
    Sky sky(options);
    sky.world().level().find_placed("ship")->location = Vec3(10, 0, 0);
    sky.step();
    CHECK(is_near(sky.world().level().find_placed("turret")->location, {11, 2, 3}));
}

TEST_CASE("a client that does not see the parent gets all of an attached actor's updates") {
    Sky sky;
    auto& ship = sky.world().spawn<Flyer>();
    auto& turret = sky.world().spawn<Flyer>();
    ship.set_relevance(sheaf::Relevance::owner_only());
    turret.attach_to(ship);
    Sky::animate(ship, [&ship](float /*time*/) { ship.location += Vec3(0.1, 0, 0); });
    sky.play(1s);
    Course course;
    sky.play(2s, [&] { course.see(sky.ada.find(turret)->location.smoothed().x); });
    CHECK(course.stalls + course.backwards == 0);
}

}  // namespace sky::attachment
