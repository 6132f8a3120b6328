// The figures in docs/smoothing.md. Each is measured with its feature on, and again without.

#include "race.hpp"

#include <cstdlib>
#include <random>

namespace race::figures {

struct Tally {
    double count = 0;
    double total = 0;

    double share() const { return count / total; }
};

/// Runs `measure` at three frame rates, each with its own seed. `SHEAF_SEED_COUNT` asks for more, and prints the sums.
void for_each_race(const std::function<void(Race&)>& measure) {
    const char* wanted = std::getenv("SHEAF_SEED_COUNT");
    const std::uint64_t seeds = wanted != nullptr ? std::stoull(wanted) : 1;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        for (const double frame_rate : {30, 60, 144}) {
            CAPTURE(seed, frame_rate);
            Race race({.link = poor_link, .seed = seed * 1000 + static_cast<std::uint64_t>(frame_rate)}, frame_rate);
            measure(race);
        }
    }
}

void report(const char* figure, bool is_on, const Tally& tally) {
    report_figure(is_on, figure, tally.count, "of", tally.total);
}

Vec2 random_direction(std::mt19937& dice) {
    const auto angle = static_cast<float>(dice() % 628) / 100;
    return {std::cos(angle), std::sin(angle)};
}

TEST_CASE("own input shows in the same frame") {
    const bool is_on = GENERATE(true, false);
    Tally shown;
    for_each_race([&](Race& race) {
        const MatchClient& ada = race.join("ada");
        ada.engine().smoothing().set_predicting(is_on);
        Runner& own = *ada.find(race.enter<Runner>(&ada));
        for (int turn = 0; turn < 16; ++turn) {
            const float way = turn % 2 == 0 ? 1 : -1;
            const float before = own.location.smoothed().x;
            own.set_input(Move{{way, 0}});
            race.frame();
            shown.count += (own.location.smoothed().x - before) * way > 0 ? 1 : 0;
            ++shown.total;
            race.play(Seconds(0.6 + 0.007 * turn));
        }
    });
    report("turns shown in the same frame", is_on, shown);
    CHECK(shown.share() == (is_on ? 1 : 0));
}

TEST_CASE("under 1% of ticks need a correction when nothing interferes") {
    const bool is_calm = GENERATE(true, false);
    Tally corrected;
    for_each_race([&](Race& race) {
        const MatchClient& ada = race.join("ada");
        auto& runner = race.enter<Runner>(&ada);
        if (!is_calm) runner.set_repeating_timer(0.5s, [&] { runner.location += Vec3(0, 0.1, 0); });
        std::mt19937 dice(1);
        race.play(20s, [&] { ada.find(runner)->set_input(Move{random_direction(dice)}); });
        corrected.count += static_cast<double>(ada.engine().smoothing().corrections());
        corrected.total += static_cast<double>(ada.engine().smoothing().predicted_steps());
    });
    report("steps corrected", is_calm, corrected);
    CHECK((corrected.share() < 0.01) == is_calm);
}

TEST_CASE("a remote pawn at constant speed never moves backwards, and stalls in under 1% of frames") {
    const bool is_on = GENERATE(true, false);
    Tally stalled;
    Tally backwards;
    for_each_race([&](Race& race) {
        const MatchClient& ada = race.join("ada");
        const MatchClient& bob = race.join("bob");
        ada.engine().smoothing().set_interpolating(is_on);
        const auto& runner = race.enter<Runner>(&bob);
        bob.find(runner)->set_input(Move{{1, 0}});
        race.play(1s);
        Course course;
        race.play(20s, [&, &seen = *ada.find(runner)] { course.see(seen.location.smoothed().x); });
        stalled = {stalled.count + course.stalls, stalled.total + course.frames};
        backwards = {backwards.count + course.backwards, stalled.total};
        CHECK((course.stalls < course.frames / 100) == is_on);
    });
    report("frames stalled", is_on, stalled);
    report("frames backwards", is_on, backwards);
    CHECK(backwards.count == 0);
}

TEST_CASE("at least 99% of shots aimed at the displayed target hit") {
    constexpr float target_radius = 0.25F;
    Tally rewound;
    Tally unrewound;
    for_each_race([&](Race& race) {
        const MatchClient& ada = race.join("ada");
        const MatchClient& bob = race.join("bob");
        const auto& target = race.enter<Runner>(&bob);
        auto& shooter = race.enter<Runner>(&ada);
        shooter.after_step = [&](const Move& input, const sheaf::Step& /*step*/) {
            if (!input.shot_at) return;
            const auto hits = [&](Vec3 where) { return glm::distance(where, *input.shot_at) < target_radius ? 1 : 0; };
            rewound.count += hits(target.location.as_seen_by(ada.connection()));
            unrewound.count += hits(target.location);
        };
        ada.find(shooter)->after_step = [&](const Move& input, const sheaf::Step& step) {
            if (input.shot_at && step.is_new) unrewound.total = ++rewound.total;
        };
        // The target dodges: it takes a new direction three times a second.
        std::mt19937 dice(2);
        for (int dodge = 0; dodge < 60; ++dodge) {
            bob.find(target)->set_input(Move{random_direction(dice)});
            race.play(0.33s,
                      [&] { ada.find(shooter)->set_input(Move{.shot_at = ada.find(target)->location.smoothed()}); });
        }
        ada.find(shooter)->set_input(Move{});
        race.play(1s);
    });
    report("shots that hit", true, rewound);
    report("shots that hit", false, unrewound);
    CHECK(rewound.share() >= 0.99);
    CHECK(unrewound.share() < 0.1);
}

}  // namespace race::figures
