#include "race.hpp"

namespace race::server_time {

double error_of(const Race& race, const MatchClient& client) {
    return std::abs((client.engine().server_time() - race.engine().server_time()).count());
}

TEST_CASE("the estimate of server time is close and steady under jitter and drift") {
    Race race({.link = poor_link, .seed = 1});
    race.client_clock_speed = GENERATE(0.99, 1.0, 1.01);
    const MatchClient& ada = race.join("ada");
    race.enter<Runner>(&ada);
    Seconds last = ada.engine().server_time();
    double worst_error = 0;
    double worst_pace = 0;
    race.play(15s, [&] {
        const Seconds now = ada.engine().server_time();
        worst_pace = std::max(worst_pace, std::abs((now - std::exchange(last, now)) / race.frame_time - 1));
        worst_error = std::max(worst_error, error_of(race, ada));
    });
    // It is early by half the wait for acks, and each percent of drift adds 15 ms.
    CHECK(worst_error < (race.client_clock_speed > 1 ? 0.04 : 0.025));
    CHECK(worst_pace < 0.02);
    CHECK(ada.engine().smoothing().view_time() < ada.engine().server_time());
}

TEST_CASE("the delay of the view grows with jitter, and shrinks again") {
    Race race({.link = slow_link});
    MatchClient& ada = race.join("ada");
    race.enter<Runner>(&ada);
    // The mean number of ticks that have arrived and are not yet shown.
    const auto reserve_with = [&](Seconds jitter) {
        ada.set_link({.delay = 75ms, .jitter = jitter});
        race.play(6s);
        double sum = 0;
        int frames_run_dry = 0;
        race.play(10s, [&] {
            const double shown = ada.engine().smoothing().view_time().count() * 30;
            const double reserve = static_cast<double>(ada.client().server_tick() + 1) - shown;
            sum += reserve;
            frames_run_dry += reserve < 0 ? 1 : 0;
        });
        CHECK(frames_run_dry <= 3);
        return sum / 300;
    };
    CHECK_THAT(reserve_with(0ms), WithinAbs(2, 0.05));
    CHECK(reserve_with(200ms) > 3);
    CHECK_THAT(reserve_with(0ms), WithinAbs(2, 0.05));
}

TEST_CASE("after a paused server, time and movement go on from where they were") {
    Race race({.link = slow_link}, 60);
    const MatchClient& ada = race.join("ada");
    auto& drone = race.enter<Drone>();
    const auto& runner = race.enter<Runner>(&ada);
    ada.find(runner)->set_input(Move{{1, 0}});
    drone.velocity = Vec3(speed, 0, 0);
    race.play(1s);

    race.server().set_paused(true);
    race.play(5s);
    const Drone& seen = *ada.find(drone);
    CHECK(seen.location.smoothed() == *seen.location);
    CHECK(ada.find(runner)->location.predicted().x <= runner.location->x + speed);

    race.server().set_paused(false);
    Course course;
    race.play(4s, [&] { course.see(seen.location.smoothed().x); });
    CHECK(course.backwards == 0);
    CHECK(course.longest_move < stride);
    CHECK(error_of(race, ada) < 0.03);
}

TEST_CASE("server time and smoothing carry on through travel") {
    Race race({.levels = {{.name = "here"}, {.name = "there"}}, .link = poor_link});
    const MatchClient& ada = race.join("ada");
    race.enter<Runner>(&ada);
    REQUIRE(race.server().execute("travel there").ok);
    race.play(2s);
    Runner& own = *ada.find(race.enter<Runner>(&ada));
    CHECK(error_of(race, ada) < 0.03);
    own.set_input(Move{{1, 0}});
    race.play(1s);
    CHECK(own.location.smoothed().x > own.location->x);
    CHECK(own.location->x > 0);
}

}  // namespace race::server_time
