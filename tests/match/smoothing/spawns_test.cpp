#include "rink.hpp"

namespace rink::spawns {

/// Presses the button, and gives the one actor of that class that the client then has.
template <class T>
sheaf::Ref<T> shoot(Rink& rink, bool Controls::* button) {
    rink.own.press_input(button);
    rink.play(Seconds(2.0 / 60));
    REQUIRE(rink.ada.world().actors<T>().size() == 1);
    REQUIRE(rink.world().actors<T>().empty());
    return rink.ada.world().find_actor<T>();
}

TEST_CASE("a predicted rocket is adopted, with no jump and no second begin of play") {
    Rink rink(lossy_link, 60, GENERATE(1, 2, 3, 4));
    const MatchClient& bob = rink.join("bob");
    rink.own.set_input(Controls{.thrust = {1, 0}});
    rink.play(0.5s);
    const sheaf::Ref<Rocket> rocket = shoot<Rocket>(rink, &Controls::fire);
    CHECK_FALSE(rocket->has_authority());
    CHECK(rocket->owner() == &rink.own);

    Course course;
    rink.play(1s, [&] {
        REQUIRE(rink.ada.world().actors<Rocket>().size() == 1);
        course.see(rocket->location.smoothed().y);
    });
    const Rocket& real = *rink.world().find_actor<Rocket>();
    CHECK(rink.ada.find(real) == rocket.get());
    CHECK(rocket->begins == 1);
    CHECK(rocket->creations == 1);
    CHECK(course.backwards + course.stalls == 0);
    CHECK(course.longest_move < 0.55F);
    CHECK(rink.smoothing().corrections() == 0);
    CHECK(bob.find(real)->begins == 1);
    rink.settle_paused();
    CHECK(rink.differences().empty());
}

TEST_CASE("two cars of one player each get their own rocket, though each side steps them in another order") {
    Rink rink;
    auto& older = rink.place<Car>({0, 50, 0});
    older.set_relevance(sheaf::Relevance::owner_only());
    older.gun().ammo = 3;
    auto& newer = rink.enter<Car>(&rink.ada);
    older.set_owning_connection(&rink.ada.connection());
    rink.play(1s);
    for (const Car* each : {&older, &newer}) rink.ada.find(*each)->press_input(&Controls::fire);
    rink.play(Seconds(2.0 / 60));
    std::vector<std::pair<sheaf::Ref<Rocket>, int>> rockets;
    for (Rocket* each : rink.ada.world().actors<Rocket>()) rockets.emplace_back(each, each->power);
    REQUIRE(rockets.size() == 2);
    rink.play(0.5s);
    for (const auto& [rocket, power] : rockets) {
        REQUIRE(rocket);
        CHECK(rocket->net_guid());
        CHECK(rocket->power == power);
    }
}

TEST_CASE("a spawn that the server does not make is removed") {
    Rink rink;
    rink.car.gun().is_jammed = true;
    const sheaf::Ref<Rocket> rocket = shoot<Rocket>(rink, &Controls::fire);
    rink.play(0.3s);
    CHECK(rocket.state() == sheaf::RefState::gone);
    CHECK(rink.own.gun().ammo.predicted() == 10);
}

TEST_CASE("a spawn that the client did not predict arrives like any other") {
    Rink rink;
    rink.own.gun().is_jammed = true;
    rink.own.press_input(&Controls::fire);
    rink.play(0.5s);
    CHECK(rink.ada.find(*rink.world().find_actor<Rocket>())->begins == 1);
}

TEST_CASE("a rollback keeps a spawn that it repeats, and removes one that it does not") {
    Rink rink;
    const bool is_repeated = GENERATE(true, false);
    if (is_repeated)
        rink.car.location = Vec3(3, 0, 0);
    else
        rink.car.gun().ammo = 0;
    const sheaf::Ref<Rocket> rocket = shoot<Rocket>(rink, &Controls::fire);
    rink.play(Seconds(3.0 / 60));
    REQUIRE(rink.world().actors<Rocket>().empty());
    REQUIRE(static_cast<bool>(rocket) == is_repeated);
    if (!is_repeated) return;
    CHECK(rocket->location.predicted().x == 3);
    rink.play(1s);
    CHECK(rink.ada.find(*rink.world().find_actor<Rocket>()) == rocket.get());
    CHECK(rink.smoothing().corrections() == 1);
}

TEST_CASE("each of a burst of rockets becomes its own") {
    Rink rink({.loss = 0.2, .delay = 50ms, .jitter = 20ms});
    std::map<const Rocket*, int> first_power;
    rink.own.set_input(Controls{.fire = true});
    rink.play(2s, [&] {
        for (const Rocket* each : rink.ada.world().actors<Rocket>())
            CHECK(first_power.try_emplace(each, each->power).first->second == each->power);
    });
    CHECK(first_power.size() == 10);
    rink.settle_paused();
    CHECK(rink.differences().empty());
}

TEST_CASE("a spawn with no predicted state is adopted too, and fades to the server's place") {
    Rink rink;
    rink.car.after_step = [&](const Controls& controls, const Step& /*step*/) {
        if (controls.drop) rink.car.location += Vec3(1, 0, 0);
    };
    const sheaf::Ref<Shot> mine = shoot<Shot>(rink, &Controls::drop);
    Course course;
    rink.play(2s, [&] { course.see(mine->location.smoothed().x); });
    CHECK(rink.ada.find(*rink.world().find_actor<Shot>()) == mine.get());
    CHECK_FALSE(mine->is_simulated());
    CHECK(course.last == 1);
    CHECK(course.longest_move < 0.2F);
}

TEST_CASE("a predicted spawn ends when its actor is destroyed at once, or its player loses the car") {
    Rink rink(lossy_link);
    const bool is_destroyed = GENERATE(true, false);
    const auto listener = rink.world().actor_began_play.subscribe([&](sheaf::Actor& actor) {
        if (is_destroyed) actor.destroy();
    });
    const sheaf::Ref<Rocket> rocket = shoot<Rocket>(rink, &Controls::fire);
    if (!is_destroyed) rink.car.destroy();
    rink.play(0.5s);
    CHECK_FALSE(rocket);
}

TEST_CASE("the ticks that a rollback replays from before a spawn do not see it") {
    Rink rink;
    rink.car.location = Vec3(3, 0, 0);
    const sheaf::Ref<Rocket> rocket = shoot<Rocket>(rink, &Controls::fire);
    int without = 0;
    rink.own.after_step = [&](const Controls& /*controls*/, const Step& /*step*/) {
        without += rink.ada.world().actors<Rocket>().empty() ? 1 : 0;
    };
    rink.play(1s);
    CHECK(without > 3);
    CHECK(rocket);
}

TEST_CASE("a stand-in is removed even if nothing else is left to step") {
    race::Race race({.modules = {{"mines", [](sheaf::ModuleBuilder& module) { module.add<race::Runner, Shot>(); }}},
                     .link = race::slow_link});
    const MatchClient& ada = race.join("ada");
    auto& runner = race.enter<race::Runner>(&ada);
    race::Runner& own = *ada.find(runner);
    own.after_step = [&](const race::Move& /*input*/, const Step& step) { step.spawn_predicted<Shot>(own); };
    runner.destroy();
    race.step();
    REQUIRE_FALSE(ada.world().actors<Shot>().empty());
    race.play(1s);
    CHECK(ada.world().actors<Shot>().empty());
}

}  // namespace rink::spawns
