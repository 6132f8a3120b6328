#include "race.hpp"

#include <sheaf/client/replay_player.hpp>

#include <temp_folder.hpp>

#include <limits>

namespace race::interpolation {

template <class T = Drone>
struct Watch : Race {
    explicit Watch(sheaf::LinkSpec link = slow_link) : Race({.link = link}, 120) {}

    Course follow(Seconds time, Course course = {}) {
        play(time, [&] { course.see(seen.location.smoothed().x); });
        return course;
    }

    MatchClient& ada = join("ada");
    T& drone = enter<T>();
    const T& seen = *ada.find(drone);
};

TEST_CASE("a value that rests and then moves starts on time, even if its first updates are lost") {
    Watch<> watch;
    const Seconds start = watch.engine().time();
    const bool is_lossy = GENERATE(false, true);
    watch.drone.velocity = Vec3(speed, 0, 0);
    if (is_lossy) watch.ada.set_link({.loss = 1});
    watch.play(Seconds(1.0 / 30));
    watch.ada.set_link(slow_link);
    watch.play(1s, [&] {
        const double moving_for = std::max(0.0, (watch.ada.engine().smoothing().view_time() - start).count());
        CHECK_THAT(watch.seen.location.smoothed().x, WithinAbs(speed * moving_for, 0.02));
    });
}

TEST_CASE("a value that stops does not overshoot, and one whose stop is lost comes back") {
    Watch<> watch;
    watch.drone.velocity = Vec3(speed, 0, 0);
    watch.play(2s);
    watch.drone.velocity = Vec3(0);
    const bool is_lost = GENERATE(false, true);
    if (is_lost) watch.ada.set_link({.loss = 1}, {});
    const Course course = watch.follow(2s);
    CHECK(watch.seen.location.smoothed() == *watch.seen.location);
    CHECK_THAT(course.highest - watch.seen.location->x, WithinAbs(is_lost ? speed * 0.2 : 0, is_lost ? 0.2 : 0));
    CHECK(course.longest_move < stride / 2);
}

TEST_CASE("a capped update rate still gives even movement, which the server can rewind") {
    Watch<CappedDrone> watch(poor_link);
    auto& runner = watch.enter<Runner>(&watch.ada);
    watch.drone.velocity = Vec3(speed, 0, 0);
    watch.play(2s);
    const Course course = watch.follow(10s);
    CHECK(course.backwards + course.stalls == 0);
    CHECK(course.longest_move < stride / 3);

    float worst = -1;
    runner.after_step = [&](const Move& input, const sheaf::Step& /*step*/) {
        const Vec3 rewound = watch.drone.location.as_seen_by(watch.ada.connection());
        if (input.shot_at) worst = std::max(worst, glm::distance(*input.shot_at, rewound));
    };
    watch.play(2s, [&] { watch.ada.find(runner)->set_input(Move{.shot_at = watch.seen.location.smoothed()}); });
    CHECK_THAT(worst, WithinAbs(0.025, 0.025));
}

TEST_CASE("a component's property is interpolated at the update rate of its actor") {
    Watch<CappedDrone> watch;
    auto& antenna = watch.drone.add_component<Antenna>();
    antenna.set_repeating_timer(0s, [&] { antenna.length += 1; });
    watch.play(2s);
    Course course;
    watch.play(2s, [&] { course.see(watch.ada.find(antenna)->length.smoothed()); });
    CHECK(course.backwards + course.stalls == 0);
    CHECK(watch.ada.find(antenna)->length.smoothed() < watch.ada.find(antenna)->length - 4);
}

TEST_CASE("a local player saw the last tick, and one without inputs is taken to lag by two") {
    Race race({.net_mode = sheaf::NetMode::listen_server});
    const MatchClient& ada = race.join("ada");
    auto& drone = race.enter<Drone>();
    drone.velocity = Vec3(30, 0, 0);
    race.step(20);
    const auto ticks_behind = [&](const sheaf::Connection& viewer) {
        return drone.location->x - drone.location.as_seen_by(viewer).x;
    };
    CHECK_THAT(ticks_behind(*race.game().connections().front()), WithinAbs(1, 0.01));
    CHECK_THAT(ticks_behind(ada.connection()), WithinAbs(2 + ada.connection().stats().round_trip.count() * 30, 0.01));
}

TEST_CASE("a rotation turns the shorter way through zero") {
    Watch<> watch;
    watch.drone.rotation = sheaf::Rotator{.yaw = 350};
    watch.play(1s);
    watch.drone.rotation = sheaf::Rotator{.yaw = 10};
    int between = 0;
    watch.play(1s, [&] {
        const float yaw = watch.seen.rotation.smoothed().yaw;
        CHECK(((yaw >= 0 && yaw < 10.1F) || (yaw > 349.9F && yaw < 360)));
        between += yaw < 9 || yaw > 351 ? 1 : 0;
    });
    CHECK(between >= 2);
}

TEST_CASE("a teleport does not slide, even if its packet is lost, while an assignment does") {
    Watch<> watch;
    watch.drone.velocity = Vec3(GENERATE(0.0F, speed), 0, 0);
    watch.play(1s);
    const bool is_teleport = GENERATE(true, false);
    if (is_teleport)
        watch.drone.location.teleport({1000, 0, 0});
    else
        watch.drone.location = Vec3(1000, 0, 0);
    if (is_teleport && GENERATE(false, true)) watch.ada.set_link({.loss = 1});
    watch.play(0.1s);
    watch.ada.set_link(slow_link);

    int between = 0;
    watch.play(2s, [&] { between += std::abs(watch.seen.location.smoothed().x - 500) < 480 ? 1 : 0; });
    CHECK((between == 0) == is_teleport);
    CHECK(watch.seen.location.smoothed().x >= 1000);
}

TEST_CASE("an actor that comes into view starts where it is") {
    const bool is_placed = GENERATE(true, false);
    sheaf::LevelDescription level{.name = "sky"};
    if (is_placed) level.actors.push_back({.name = "drone", .class_name = "Drone"});
    Race race({.levels = {level}, .link = slow_link}, 120);
    const MatchClient& ada = race.join("ada");
    Drone& drone = is_placed ? *race.world().find_actor<Drone>() : race.world().spawn<Drone>();
    drone.velocity = Vec3(1, 0, 0);
    race.play(1s);
    drone.set_relevance(sheaf::Relevance::owner_only());
    race.play(1s);
    drone.location = Vec3(1000, 0, 0);
    race.play(1s);
    drone.set_relevance(sheaf::Relevance::always());
    race.play(1s, [&] {
        const Drone* seen = ada.find(drone);
        if (seen != nullptr && seen->location->x > 1000) CHECK(seen->location.smoothed().x > 1000);
    });
    CHECK(ada.find(drone)->location.smoothed().x > 1001);
}

TEST_CASE("a value that is not a number leaves no trace") {
    Watch<> watch;
    watch.drone.set_owning_connection(&watch.ada.connection());
    for (const double fuel : {1.0, std::numeric_limits<double>::quiet_NaN(), HUGE_VAL, 5.0}) {
        watch.drone.fuel = fuel;
        watch.play(0.1s);
    }
    watch.play(1s);
    CHECK(watch.seen.fuel.smoothed() == 5);
}

TEST_CASE("nothing is sent about a hidden value's movement, nor about a value at rest") {
    Watch<> watch;
    const std::uint64_t before = watch.ada.client().stats().received_bytes;
    watch.play(0.5s, [&] { watch.drone.fuel += 1; });
    watch.drone.fuel.teleport(0);
    watch.play(0.5s);
    CHECK(watch.ada.client().stats().received_bytes == before);
    CHECK(watch.differences().empty());
}

TEST_CASE("a replay is interpolated, in slow motion and after a seek") {
    const support::TempFolder folder;
    const std::string file = folder.path("race.replay");
    {
        Race race({.configure_server = [&](sheaf::ServerOptions& options) { options.record_file = file; }});
        race.world().spawn<CappedDrone>().velocity = Vec3(speed, 0, 0);
        race.play(4s);
    }
    sheaf::ReplayPlayer player({.file = file, .modules = {race_module()}});
    player.set_speed(0.25);
    for (const std::uint64_t tick : {60, 10}) {
        player.seek(tick);
        player.tick(0s);
        const Drone& drone = *player.world()->find_actor<Drone>();
        Course course;
        for (int frame = 0; frame < 100; ++frame) {
            course.see(drone.location.smoothed().x);
            player.tick(Seconds(1.0 / 60));
        }
        CHECK(course.backwards + course.stalls == 0);
        CHECK_THAT(course.longest_move, WithinAbs(stride / 8, 0.002));
    }
    player.set_speed(1000);
    player.tick(1s);
    const Drone& drone = *player.world()->find_actor<Drone>();
    CHECK(drone.location.smoothed() == *drone.location);
}

TEST_CASE("the authority draws exact values, or between its last two ticks if it says when") {
    Race race({.net_mode = GENERATE(sheaf::NetMode::standalone, sheaf::NetMode::listen_server)});
    auto& drone = race.enter<Drone>();
    drone.velocity = Vec3(30, 0, 0);
    race.step(5);
    CHECK(drone.location.smoothed() == *drone.location);
    race.engine().smoothing().set_time_since_tick(Seconds(0.25 / 30));
    CHECK_THAT(drone.location.smoothed().x, WithinAbs(4.25, 0.01));
}

}  // namespace race::interpolation
