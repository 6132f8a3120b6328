#include "sky.hpp"

#include <sheaf/client/replay_player.hpp>

#include <temp_folder.hpp>

#include <random>

namespace sky::extrapolation {

/// A closed curve in space at up to 12 m/s, and a tumble whose axis swings round.
struct Orbit {
    explicit Orbit(std::mt19937& dice) {
        const auto draw = [&](float low, float high) {
            return low + (high - low) * static_cast<float>(dice() % 1000) / 1000;
        };
        centre = {draw(-100, 100), draw(-100, 100), draw(0, 50)};
        radius = draw(5, 20);
        pace = draw(4, 12) / radius;
        phase = draw(0, 6);
        spin = draw(1, 3);
        swing = draw(0.2F, 0.8F);
    }
    Vec3 location(float time) const {
        const float angle = pace * time + phase;
        return centre + Vec3(radius * std::cos(angle), radius * std::sin(angle), 2 * std::sin(2 * angle));
    }
    Quat orientation(float time) const {
        return glm::angleAxis(swing * time + phase, Vec3(0, 0, 1)) * glm::angleAxis(spin * time, Vec3(1, 0, 0));
    }

    Vec3 centre{0};
    float radius = 0;
    float pace = 0;
    float phase = 0;
    float spin = 0;
    float swing = 0;
};

void fly(Flyer& body, const Orbit& orbit) {
    Sky::animate(body, [&body, orbit](float time) {
        body.location = orbit.location(time);
        body.orientation = orbit.orientation(time);
    });
}

TEST_CASE("250 bodies on smooth curves cost under 1.5 bytes each a tick") {
    const bool is_on = GENERATE(true, false);
    Sky sky({.tick_rate = 60, .bytes_per_second = 1'000'000, .link = lossy_link, .seed = 1});
    std::mt19937 dice(1);
    std::vector<std::pair<const Flyer*, Orbit>> bodies;
    for (int index = 0; index < 250; ++index) {
        Flyer& body = is_on ? sky.world().spawn<Glider>() : sky.world().spawn<Flyer>();
        fly(body, bodies.emplace_back(&body, Orbit(dice)).second);
    }
    sky.play(1.5s);
    for (auto& [body, orbit] : bodies) body = sky.ada.find(*body);

    const Seconds time(race::wants_figures() ? 20 : 2);
    std::vector<float> metres;
    std::vector<float> degrees;
    const double bytes = sky.bytes_in(time, [&] {
        for (const auto& [seen, orbit] : std::span(bodies).first(50)) {
            metres.push_back(glm::distance(seen->location.smoothed(), orbit.location(sky.view_time())));
            degrees.push_back(degrees_between(seen->orientation.smoothed(), orbit.orientation(sky.view_time())));
        }
    }) / 250 / 60 / time.count();
    for (const double share : {0.95, 0.99, 1.0}) {
        race::report_figure(is_on, "bytes, share, metres, degrees", bytes, share, race::percentile(metres, share),
                            race::percentile(degrees, share));
    }
    CHECK((bytes < 1.5) == is_on);
    CHECK(race::percentile(metres, 0.95) <= 0.05F);
    CHECK(race::percentile(degrees, 0.95) <= 0.5F);

    sky.settle_paused();
    CHECK(sky.differences().empty());
}

TEST_CASE("a bouncing body is drawn within its tolerance, as the server knows, and ends exact") {
    Sky sky;
    auto& shooter = sky.enter<race::Runner>(&sky.ada);
    auto& body = sky.enter<Glider>();
    const Glider& seen = *sky.ada.find(body);
    const auto start = static_cast<float>(sky.engine().time().count());
    const auto place = [start](float time) {
        const float age = std::clamp(time - start, 0.0F, 3.5F);
        const float hop = std::fmod(age, 1.0F);
        return Vec3(4 * age + 0.003, 0, 5 * hop * (1 - hop));
    };
    Sky::animate(body, [&](float time) { body.location = place(time); });
    float worst_rewind = -1;
    shooter.after_step = [&](const race::Move& input, const Step& /*step*/) {
        if (input.shot_at)
            worst_rewind =
                std::max(worst_rewind, glm::distance(*input.shot_at, body.location.as_seen_by(sky.ada.connection())));
    };
    sky.play(4s, [&] {
        CHECK(glm::distance(seen.location.smoothed(), place(sky.view_time())) < 0.06F);
        sky.ada.find(shooter)->set_input(race::Move{.shot_at = seen.location.smoothed()});
    });
    CHECK_THAT(worst_rewind, WithinAbs(0.005, 0.005));
    CHECK(*seen.location == Vec3(14, 0, 1.25));
    CHECK(seen.location.smoothed() == *seen.location);
    shooter.destroy();
    sky.play(0.5s);
    CHECK(sky.bytes_in(3s) == 0);
}

TEST_CASE("a late joiner, and a replay, draw an extrapolated body where it is") {
    const support::TempFolder folder;
    std::mt19937 dice(2);
    const Orbit orbit(dice);
    {
        Sky sky({.tick_rate = 60, .link = clean_link, .configure_server = [&](sheaf::ServerOptions& options) {
                     options.record_file = folder.path("sky.replay");
                 }});
        auto& body = sky.world().spawn<Glider>();
        fly(body, orbit);
        sky.play(2s);
        const MatchClient& bob = sky.join("bob");
        sky.play(0.2s);
        sky.play(1s, [&] {
            const auto time = static_cast<float>(bob.engine().smoothing().view_time().count());
            CHECK(glm::distance(bob.find(body)->location.smoothed(), orbit.location(time)) < 0.1F);
        });
    }
    sheaf::ReplayPlayer player({.file = folder.path("sky.replay"), .modules = {sky_module()}});
    player.seek(100);
    for (int frame = 0; frame < 100; ++frame) {
        player.tick(Seconds(0.007));
        const auto time = static_cast<float>(player.engine().smoothing().view_time().count());
        CHECK(glm::distance(player.world()->find_actor<Glider>()->location.smoothed(), orbit.location(time)) < 0.06F);
    }
}

TEST_CASE("an extrapolated body jumps at a teleport, and has its exact last values when it is destroyed") {
    Sky sky;
    auto& body = sky.enter<Glider>();
    Glider& seen = *sky.ada.find(body);
    Sky::animate(body, [&](float /*time*/) { body.location += Vec3(0.1, 0, 0); });
    sky.play(0.5s);
    body.location.teleport({1000, 0, 0});
    sky.play(0.5s, [&] { CHECK(std::abs(seen.location.smoothed().x - 500) > 490); });

    float last = 0;
    seen.listener = [&](const std::string& /*event*/) { last = seen.location->x; };
    const float expected = body.location->x;
    body.destroy();
    sky.play(0.5s);
    CHECK_THAT(last, WithinAbs(expected, 0.11));
}

TEST_CASE("a value that is not a number, or out of range, costs nothing while it stays so") {
    Sky sky;
    auto& body = sky.enter<Glider>();
    const float wild = GENERATE(std::numeric_limits<float>::quiet_NaN(), 1e9F);
    const sheaf::Subscription timer = body.set_repeating_timer(
        0s, [&] { body.location = Vec3(wild * static_cast<float>(sky.engine().time().count()), 0, 0); });
    sky.play(0.5s);
    CHECK(sky.bytes_in(1s) == 0);
    sheaf::Subscription(timer).cancel();
    body.location = Vec3(1, 2, 3);
    sky.play(2s);
    CHECK(sky.ada.find(body)->location.smoothed() == Vec3(1, 2, 3));
}

}  // namespace sky::extrapolation
