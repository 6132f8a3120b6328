#include "sky.hpp"

namespace sky::update_rates {

/// ada shoots on each frame at where she draws a target that dodges at 10 m/s, and otherwise flies along Y.
template <class T>
struct Range : Sky {
    explicit Range(MatchOptions options = {.tick_rate = 60, .link = clean_link}) : Sky(std::move(options)) {
        ada.connection().set_view_target(&shooter);
        animate(target, [this](float time) {
            target.location = Vec3(10 * std::abs(std::fmod(time, 0.96F) - 0.48F), distance, 5 * time);
        });
        shooter.after_step = [this](const race::Move& input, const Step& /*step*/) {
            shooter.location = Vec3(0, 0, target.location->z);
            if (input.shot_at)
                misses.push_back(glm::distance(*input.shot_at, target.location.as_seen_by(ada.connection())));
        };
    }

    void shoot_for(Seconds time) {
        misses.clear();
        course = {};
        play(time, [this] {
            const Vec3 drawn = ada.find(target)->location.smoothed();
            course.see(drawn.z);
            ada.find(shooter)->set_input(race::Move{.shot_at = drawn});
        });
    }
    double updates_in_a_second() {
        int updates = 0;
        const auto listener = ada.find(target)->location.subscribe([&](const Vec3& /*previous*/) { ++updates; });
        shoot_for(2s);
        return updates / 2.0;
    }

    race::Runner& shooter = enter<race::Runner>(&ada);
    T& target = enter<T>();
    float distance = 10;
    std::vector<float> misses;
    Course course;
};

TEST_CASE("as_seen_by is what was drawn under a capped update rate") {
    const bool is_lossy = GENERATE(false, true);
    Range<SlowFlyer> range({.tick_rate = 60, .link = is_lossy ? lossy_link : clean_link});
    range.shoot_for(1s);
    range.shoot_for(10s);
    CHECK(race::percentile(range.misses, is_lossy ? 0.9 : 1) < 0.03F);
}

TEST_CASE("each viewer gets the update rate of its distance, and draws and hits the actor through each change") {
    Range<FarFlyer> range;
    const MatchClient& bob = range.join("bob");
    bob.connection().set_view_target(&range.target);
    range.shoot_for(1s);
    for (const auto& [distance, rate] : {std::pair(10.0F, 60), {80, 20}, {500, 5}, {105, 5}, {20, 60}, {32, 60}}) {
        CAPTURE(distance);
        range.distance = distance;
        range.target.location.teleport({range.target.location->x, distance, range.target.location->z});
        range.shoot_for(2s);
        CHECK(range.course.backwards == 0);
        CHECK(race::percentile(range.misses, 0.98) < 0.03F);
        CHECK_THAT(range.updates_in_a_second(), WithinAbs(rate, 0.5));
        CHECK(range.course.backwards + range.course.stalls == 0);
        CHECK(race::percentile(range.misses, 1) < 0.03F);
        CHECK(bob.find(range.target)->location->z > range.target.location->z - 0.4F);
    }
}

TEST_CASE("a far actor's last change arrives under loss, and its reliable calls do not wait") {
    Range<FarFlyer> range({.tick_rate = 60, .link = {.loss = 0.3, .delay = 50ms}, .seed = GENERATE(1U, 2U, 3U)});
    for (const float distance : {500.0F, 10.0F, 500.0F}) {
        range.distance = distance;
        range.play(2s);
        range.settle_paused();
        CHECK(range.differences().empty());
    }
    range.ada.set_link(clean_link);
    range.play(1s);
    int notes = 0;
    range.ada.find(range.target)->listener = [&](const std::string& /*event*/) { ++notes; };
    for (int call = 1; call <= 3; ++call) {
        range.target.call<&Flyer::note>();
        range.step(5);
        CHECK(notes == call);
    }
    range.ada.find(range.target)->listener = nullptr;
}

TEST_CASE("a change of rate that is under way takes no later state along when its actor is hidden") {
    Range<FarFlyer> range;
    range.play(1s);
    float last_seen = 0;
    const auto listener = range.ada.find(range.target)
                              ->location.subscribe([&, seen = range.ada.find(range.target)](const Vec3& /*previous*/) {
                                  last_seen = seen->location->y;
                              });
    range.ada.to_server().hold();
    range.distance = 80;
    range.play(0.3s);
    range.distance = 90;
    range.target.set_relevance(sheaf::Relevance::owner_only());
    range.ada.to_server().hold(false);
    range.play(0.5s);
    CHECK(range.ada.find(range.target) == nullptr);
    CHECK(last_seen == 80);
}

TEST_CASE("on a starved budget a body never moves backwards, and shots hit") {
    Range<Flyer> range;
    for (int index = 0; index < 100; ++index) {
        auto& other = range.world().spawn<Flyer>();
        Sky::animate(other, [&other, index](float time) { other.location = Vec3(10 * time, index, 7 * time); });
    }
    range.play(1s);
    range.ada.connection().set_bytes_per_second(GENERATE(1500, 3000));
    range.shoot_for(8s);
    CHECK(range.course.backwards <= range.course.frames / 100);
    REQUIRE(range.updates_in_a_second() < 10);
    range.shoot_for(5s);
    CHECK(range.course.backwards == 0);
    CHECK(race::percentile(range.misses, 0.95) < 0.25F);
}

TEST_CASE("at 10 ticks a second and 400 ms each way a body never moves backwards, and shots hit") {
    Range<Flyer> range({.tick_rate = 10, .link = {.delay = 400ms}});
    range.shoot_for(3s);
    range.shoot_for(10s);
    CHECK(range.course.backwards == 0);
    CHECK(range.misses.size() >= 99);
    CHECK(race::percentile(range.misses, 0.95) < 0.25F);
}

TEST_CASE("a creeping body costs no more than a fast one, and does not delay the view") {
    const auto bytes_at = [](float speed) {
        Sky sky;
        for (int index = 0; index < 50; ++index) {
            auto& body = sky.world().spawn<Flyer>();
            Sky::animate(body, [&body, own = speed + static_cast<float>(index) * 0.001F](float time) {
                body.location = Vec3(own * time, 0, 0);
            });
        }
        sky.play(1s);
        const double bytes = sky.bytes_in(3s);
        CHECK(sky.engine().time().count() - sky.view_time() < 0.1);
        return bytes;
    };
    const double fast = bytes_at(5);
    for (const float speed : {0.01F, 0.05F, 0.3F, 0.55F}) CHECK(bytes_at(speed) <= fast);
}

}  // namespace sky::update_rates
