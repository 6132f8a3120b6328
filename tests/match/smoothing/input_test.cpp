#include "rink.hpp"

namespace rink::input {

TEST_CASE("a press counts for exactly one step on both sides, at any frame rate") {
    Rink rink(lossy_link, GENERATE(20.0, 60.0, 500.0));
    for (int press = 0; press < 5; ++press) {
        rink.own.press_input(&Controls::fire);
        rink.play(0.3s, [&] { rink.own.set_input(Controls{.thrust = {0.1, 0}}); });
    }
    CHECK(rink.own.fired == 5);
    CHECK(rink.car.fired == 5);
}

TEST_CASE("the authority's own press counts for one step") {
    sheaf::testing::Match match({.modules = {rink_module()}, .net_mode = sheaf::NetMode::standalone});
    auto& car = match.world().spawn<Car>();
    car.press_input(&Controls::fire);
    match.step(5);
    CHECK(car.fired == 1);
    CHECK(match.world().actors<Rocket>().size() == 1);
}

TEST_CASE("a shot survives the loss of all packets around it") {
    Rink rink({.delay = GENERATE(0ms, 50ms)});
    rink.ada.to_server().drop_next(GENERATE(4, 12, 45));
    rink.play(Seconds(1.0 / 60));
    rink.own.press_input(&Controls::fire);
    const float wobble = GENERATE(0.0F, 0.01F);
    rink.play(2s,
              [&, phase = 0.0F]() mutable { rink.own.set_input(Controls{.thrust = {std::sin(phase += wobble), 0}}); });
    CHECK(rink.own.fired == 1);
    CHECK(rink.car.fired == 1);
}

TEST_CASE("an input that the validator dislikes does not hold up those that follow") {
    Rink rink;
    rink.own.press_input(&Controls::thrust, {5, 0});
    rink.play(Seconds(2.0 / 60));
    rink.own.press_input(&Controls::fire);
    rink.play(0.3s);
    CHECK(rink.car.fired == 1);
    CHECK(rink.car.velocity->x == 0);
    CHECK(rink.own.velocity.predicted().x == 0);
}

TEST_CASE("an input that is held costs little more on a long link than on a short one") {
    const auto bytes_for_a_step = [](Seconds delay) {
        Rink rink({.delay = delay});
        rink.own.set_input(Controls{.thrust = {0.5, 0.5}});
        rink.play(1s);
        const std::uint64_t before = rink.ada.client().stats().sent_bytes;
        rink.play(1s);
        return static_cast<double>(rink.ada.client().stats().sent_bytes - before) / 60;
    };
    // Twelve more inputs are under way.
    CHECK(bytes_for_a_step(100ms) - bytes_for_a_step(0ms) < 12);
}

TEST_CASE("the own pawn is drawn without a jump when its input changes between ticks") {
    race::Race race({.link = race::slow_link}, 300);
    const MatchClient& ada = race.join("ada");
    race::Runner& own = *ada.find(race.enter<race::Runner>(&ada));
    Course course;
    for (int turn = 0; turn < 20; ++turn) {
        own.set_input(race::Move{{turn % 2 == 0 ? 1 : -1, 0}});
        race.play(race.frame_time * 61, [&] { course.see(own.location.smoothed().x); });
    }
    CHECK(course.longest_move < 2.2F * race::speed / 300);
}

}  // namespace rink::input
