#include "race.hpp"

#include <sheaf/core/detail/run_callback.hpp>

namespace race::prediction {

struct Drive : Race {
    explicit Drive(sheaf::LinkSpec link = slow_link) : Race({.link = link}, 60) {}

    std::uint64_t corrections() const { return ada.engine().smoothing().corrections(); }
    void run_for(Seconds time) {
        own.set_input(Move{{1, 0}});
        play(time);
        own.set_input(Move{});
    }
    void check_agreement() {
        play(3s);
        CHECK(own.location.predicted() == *runner.location);
        CHECK(own.location.smoothed() == *runner.location);
        CHECK(own.stamina.predicted() == *runner.stamina);
    }

    MatchClient& ada = join("ada");
    Runner& runner = enter<Runner>(&ada);
    Runner& own = *ada.find(runner);
};

TEST_CASE("the properties stay the server's while the prediction runs ahead") {
    Drive drive(poor_link);
    std::vector<float> held{0};
    drive.own.set_input(Move{{1, 0}});
    drive.play(3s, [&] {
        held.push_back(drive.runner.location->x);
        CHECK(std::ranges::count(held, drive.own.location->x) > 0);
    });
    CHECK(drive.own.location.predicted().x > drive.runner.location->x);
    drive.settle_paused();
    CHECK(drive.differences().empty());
}

TEST_CASE("a push by the server is corrected once and smoothly, and a teleport at once") {
    Drive drive;
    drive.own.set_input(Move{{0, 1}});
    const bool is_teleport = GENERATE(false, true);
    if (is_teleport)
        drive.runner.location.teleport({2, 0, 0});
    else
        drive.runner.location = Vec3(2, 0, 0);
    const int steps_before = drive.own.new_steps;
    Course course;
    drive.play(2s, [&] { course.see(drive.own.location.smoothed().x); });
    CHECK(drive.corrections() == 1);
    CHECK(std::abs(drive.own.new_steps - steps_before - 60) <= 2);
    CHECK(course.backwards == 0);
    CHECK((is_teleport ? course.longest_move == 2 : course.longest_move < 0.4F));
    drive.own.set_input(Move{});
    drive.check_agreement();
}

TEST_CASE("a teleport inside the step is predicted, and does not slide") {
    Drive drive;
    for (Runner* side : {&drive.runner, &drive.own}) {
        side->after_step = [side](const Move& input, const sheaf::Step& /*step*/) {
            if (input.shot_at) side->location.teleport(*input.shot_at);
        };
    }
    drive.play(drive.frame_time * GENERATE(0, 1));
    drive.own.set_input(Move{.shot_at = Vec3(50, 0, 0)});
    Course course;
    course.see(0);
    drive.play(1s, [&] { course.see(drive.own.location.smoothed().x); });
    CHECK(course.longest_move == 50);
    CHECK(drive.corrections() == 0);
}

TEST_CASE("a client with a slow or a fast clock is kept in step, without corrections") {
    Drive drive;
    drive.client_clock_speed = GENERATE(0.99, 1.03);
    drive.play(5s);
    const int steps_before = drive.runner.new_steps;
    drive.run_for(20s);
    CHECK(drive.runner.new_steps - steps_before >= 598);
    CHECK(drive.own.location.predicted().x - drive.own.location->x < 13 * stride);
    CHECK(drive.corrections() == 0);
}

TEST_CASE("a new owner starts afresh, and the old one's inputs and prediction end") {
    Drive drive(poor_link);
    const MatchClient& bob = drive.join("bob");
    drive.own.set_input(Move{{1, 0}});
    drive.play(1s);
    drive.runner.set_owning_connection(&bob.connection());
    const float handed_over_at = drive.runner.location->x;
    drive.play(1s);
    bob.find(drive.runner)->set_input(Move{{0, 1}});
    drive.play(1s);
    CHECK(drive.runner.location->x == handed_over_at);
    CHECK(drive.runner.location->y > 2);
    CHECK(drive.own.location.predicted() == *drive.own.location);

    drive.runner.set_owning_connection(&drive.ada.connection());
    drive.play(1s);
    CHECK(drive.runner.location->x == handed_over_at);
    drive.run_for(1s);
    drive.check_agreement();
    CHECK(drive.runner.location->x > handed_over_at + 6);
}

TEST_CASE("a player who loses their link stands still on both sides, and plays on when it is back") {
    Drive drive;
    drive.own.set_input(Move{{1, 0}});
    drive.ada.cut();
    REQUIRE(drive.step_until([&] { return drive.ada.game().is_reconnecting(); }));
    CHECK(drive.own.location.predicted().x <= speed);
    CHECK(drive.runner.location->x == 0);
    drive.ada.restore();
    REQUIRE(drive.step_until([&] { return !drive.ada.game().is_reconnecting(); }));
    drive.run_for(3s);
    drive.check_agreement();
    CHECK(drive.runner.location->x > 2 * speed);
}

TEST_CASE("prediction can be switched off and on while moving") {
    Drive drive;
    drive.own.set_input(Move{{1, 0}});
    drive.ada.engine().smoothing().set_predicting(false);
    drive.play(1s);
    CHECK(drive.own.location.smoothed().x < drive.own.location->x);
    drive.ada.engine().smoothing().set_predicting(true);
    drive.run_for(1s);
    CHECK(drive.own.location.smoothed().x > drive.runner.location->x);
    drive.check_agreement();
    CHECK(drive.corrections() == 0);
}

TEST_CASE("an exception ends one step, and leaves the exact values exact") {
    Drive drive;
    for (Runner* side : {&drive.runner, &drive.own}) {
        side->after_step = [](const Move& input, const sheaf::Step& /*step*/) {
            if (input.direction.x > 0) throw std::runtime_error("stumbled");
        };
    }
    drive.own.set_input(Move{{1, 0}});
    drive.ada.client().tick();
    CHECK_THROWS_WITH(sheaf::detail::rethrow_reported(drive.ada.engine()), ContainsSubstring("stumbled"));
    CHECK(drive.own.location->x == 0);
    CHECK(drive.own.location.predicted().x > 0);
    drive.own.set_input(Move{});
    CHECK_THROWS_WITH(drive.play(1s), ContainsSubstring("stumbled"));
    drive.check_agreement();
}

TEST_CASE("a step that writes an unpredicted property on a client is reported") {
    Drive drive;
    drive.own.after_step = [&](const Move& /*input*/, const sheaf::Step& /*step*/) { ++drive.own.score; };
    CHECK_THROWS_WITH(drive.step(2), ContainsSubstring("it wrote score on a client"));
}

TEST_CASE("the authority steps its own player's actors and those that nobody owns") {
    Race race({.net_mode = GENERATE(sheaf::NetMode::standalone, sheaf::NetMode::listen_server)});
    auto& runner = race.world().spawn<Runner>();
    if (GENERATE(false, true)) runner.set_owning_connection(race.game().connections().front());
    runner.set_input(Move{{1, 0}});
    race.step();
    CHECK(runner.location->x == 0.23F);
    CHECK(runner.location.predicted() == *runner.location);
    CHECK(runner.location.smoothed() == *runner.location);
}

}  // namespace race::prediction
