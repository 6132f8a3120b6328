#include "stadium.hpp"

namespace derby::tests::rules {

TEST_CASE("a derby bot scores, play starts again, and all sides agree") {
    Stadium stadium;
    const MatchClient& ada = stadium.join("ada", {.is_bot = true});
    const MatchClient& bob = stadium.join("bob");
    const Goal& goal = *stadium.car_of(ada).goal.get();
    CHECK(goal.attackers == "red");
    CHECK(stadium.car_of(bob).goal->attackers == "blue");

    REQUIRE(stadium.play_until(40s, [&] { return bob.find(goal)->score > 0; }));
    CHECK(stadium.play_until(2s, [&] { return stadium.ball().location == Vec3(0); }));
    CHECK(goal.score == 1);
    CHECK(stadium.car_of(ada).location->x < -10);
    stadium.settle_paused();
    CHECK(stadium.differences().empty());
}

TEST_CASE("a derby rocket blows the ball away, and explodes once on each client, where that draws it") {
    Stadium stadium;
    const std::array players{&stadium.join("ada"), &stadium.join("bob")};
    Car& car = stadium.car_of(*players[0]);
    Stadium::place(car, {-15, 0});
    stadium.play(2s);

    std::vector<float> shortfalls;
    std::vector<sheaf::ScopedSubscription> listening;
    for (const MatchClient* each : players) {
        listening.push_back(each->world().actor_began_play.subscribe([&shortfalls, each](sheaf::Actor& actor) {
            if (!actor.is_a<Flash>()) return;
            shortfalls.push_back(actor.location->x - each->world().find_actor<Rocket>()->location.smoothed().x);
        }));
    }
    const sheaf::Smoothing& shooter = players[0]->engine().smoothing();
    const std::uint64_t corrections = shooter.corrections();
    // The second press comes while it reloads.
    for (int press = 0; press < 2; ++press) {
        players[0]->find(car)->press_input(&Controls::fire);
        stadium.play(0.7s);
    }
    REQUIRE(shortfalls.size() == 2);
    for (const float each : shortfalls) CHECK(std::abs(each) <= Rocket::speed / 60 + 0.01F);
    CHECK(stadium.ball().velocity->x > 5);
    CHECK(shooter.corrections() == corrections);
    for (const MatchClient* each : players) CHECK(each->world().actors<Rocket>().empty());
}

TEST_CASE("a derby client predicts the ball, and a rival who is near that or its own car") {
    Stadium stadium;
    const MatchClient& ada = stadium.join("ada");
    Car& rival = stadium.car_of(stadium.join("bob"));
    const auto is_predicted_at = [&](Vec2 spot) {
        Stadium::place(rival, spot);
        stadium.play(0.5s);
        return ada.find(rival)->is_simulated();
    };
    CHECK(is_predicted_at({5, 0}));
    CHECK(ada.find(stadium.ball())->is_simulated());
    CHECK(is_predicted_at({12, 0}));
    CHECK_FALSE(is_predicted_at({18, 0}));
    CHECK(is_predicted_at({-18, 0}));
}

TEST_CASE("a derby car does not obey controls that are out of range") {
    Stadium stadium;
    const MatchClient& ada = stadium.join("ada");
    const Car& car = stadium.car_of(ada);
    stadium.play(0.5s);
    const Vec3 start = car.location;
    ada.find(car)->press_input(&Controls::throttle, 50.0F);
    stadium.play(0.5s);
    CHECK(car.location == start);
}

}  // namespace derby::tests::rules
