// The derby's figures in docs/smoothing.md. Each is measured with its feature on, and again without.

#include "stadium.hpp"

#include <random>
#include <set>

namespace derby::tests::figures {

using race::percentile;
using race::report_figure;

/// `SHEAF_SEED_COUNT` asks for more than one, and prints the figures.
void for_each_seed(const std::function<void(std::uint64_t)>& measure) {
    const char* wanted = std::getenv("SHEAF_SEED_COUNT");
    const std::uint64_t seeds = wanted != nullptr ? std::stoull(wanted) : 1;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        CAPTURE(seed);
        measure(seed);
    }
}

/// -1, 0 or 1, as from two keys.
float random_axis(std::mt19937& dice) {
    return static_cast<float>(dice() % 3) - 1;
}

/// Rams its target with keys that are down or up. After each hit it backs off for a while, in a random direction.
struct Rammer {
    void drive(Car& car, const sheaf::Actor& target) {
        const Vec3 spot = target.location.smoothed();
        if (--frames_left < -20 && glm::distance(spot, car.location.smoothed()) < 2.8F) {
            frames_left = 30 + static_cast<int>(dice() % 30);
            backwards = {.throttle = -1, .steer = random_axis(dice)};
        }
        const Controls chase = drive_to(spot, car);
        // It pushes on for a moment first.
        const bool backs_off = frames_left > 0 && frames_left < 30;
        car.set_input(backs_off ? backwards : Controls{std::round(chase.throttle), std::round(chase.steer)});
    }

    std::mt19937 dice;
    int frames_left = 0;
    Controls backwards{};
};

/// How far ada's first prediction of her car was from the server's result for the same input.
struct ContactErrors {
    /// Plays for that long, and calls `drive` before each frame.
    void measure(Stadium& stadium, const MatchClient& ada, const sheaf::Actor& other,
                 const std::function<void()>& drive) {
        Car& car = stadium.car_of(ada);
        const auto& real = car.add_component<Recorder>();
        stadium.close_goals();
        stadium.play(2s);

        std::set<int> contacts;
        const auto note = [&](const sheaf::Actor& a, const sheaf::Actor& b) {
            if ((&a == &car && &b == &other) || (&a == &other && &b == &car)) contacts.insert(real.inputs);
        };
        const auto listening = stadium.world().subsystem<Physics>()->touched.subscribe(note);
        stadium.play(20s, drive);

        const Recorder& predicted = *ada.find(real);
        for (const auto& [input, place] : real.places) {
            const auto last_contact = contacts.lower_bound(input - ticks_ahead);
            if (last_contact == contacts.end() || *last_contact > input) continue;
            const float error = glm::distance(predicted.places.at(input), place);
            around.push_back(error);
            if (contacts.contains(input)) touching.push_back(error);
        }
    }

    void check(const std::string& scene, bool is_on) const {
        for (const auto& [when, errors] : {std::pair(", in contact", touching), std::pair(", and after", around)}) {
            CAPTURE(when, is_on);
            report_figure(is_on, (scene + when).c_str(), "95th percentile", percentile(errors, 0.95), "m, worst",
                          percentile(errors, 1), "m, of", errors.size(), "inputs");
            CHECK(errors.size() >= 20);
            CHECK((percentile(errors, 0.95) < 0.25F) == is_on);
        }
    }

    /// The client hears of a contact about this much later, so the error of a missed one grows for that long.
    static constexpr int ticks_ahead = 10;

    std::vector<float> touching;  ///< For the inputs in whose tick the two touched on the server.
    std::vector<float> around;    ///< For those, and the `ticks_ahead` after each.
};

sheaf::KeyValues predicting(bool is_shared) {
    return {{"predict", is_shared ? "all" : "own"}};
}

TEST_CASE("a derby car that pushes the ball is predicted to within 0.25 m") {
    const bool is_on = GENERATE(true, false);
    ContactErrors errors;
    for_each_seed([&](std::uint64_t seed) {
        Stadium stadium(seed, 60, predicting(is_on));
        const MatchClient& ada = stadium.join("ada");
        errors.measure(stadium, ada, stadium.ball(), [&] {
            Car& own = *ada.find(stadium.car_of(ada));
            own.set_input(drive_to(ada.find(stadium.ball())->location.smoothed(), own));
        });
    });
    errors.check("error with the ball", is_on);
}

TEST_CASE("a derby car that rams a driving rival is predicted to within 0.25 m") {
    const bool is_on = GENERATE(true, false);
    ContactErrors errors;
    for_each_seed([&](std::uint64_t seed) {
        Stadium stadium(seed, 60, predicting(is_on));
        stadium.ball().destroy();
        const MatchClient& ada = stadium.join("ada");
        const MatchClient& bob = stadium.join("bob");
        const Car& adas = stadium.car_of(ada);
        const Car& bobs = stadium.car_of(bob);
        std::array rammers{Rammer{std::mt19937(seed)}, Rammer{std::mt19937(seed + 1000)}};
        errors.measure(stadium, ada, bobs, [&] {
            rammers[0].drive(*ada.find(adas), *ada.find(bobs));
            rammers[1].drive(*bob.find(bobs), *bob.find(adas));
        });
    });
    errors.check("error with a rival", is_on);
}

TEST_CASE("a derby car is never corrected unless something interferes") {
    const bool is_calm = GENERATE(true, false);
    std::uint64_t corrections = 0;
    std::uint64_t steps = 0;
    for_each_seed([&](std::uint64_t seed) {
        Stadium stadium(seed);
        stadium.ball().destroy();
        const MatchClient& ada = stadium.join("ada");
        Car& car = stadium.car_of(ada);
        stadium.play(2s);
        if (!is_calm) car.set_repeating_timer(0.5s, [&] { car.velocity += Vec3(0, 1, 0); });

        const sheaf::Smoothing& smoothing = ada.engine().smoothing();
        const std::uint64_t steps_before = smoothing.predicted_steps();
        std::mt19937 dice(seed);
        float driven = 0;
        stadium.play(15s, [&] {
            if (dice() % 6 == 0) ada.find(car)->set_input(Controls{dice() % 4 == 0 ? -1.0F : 1.0F, random_axis(dice)});
            driven += glm::length(*car.velocity) / 60;
        });
        CHECK(driven > 20);
        corrections += smoothing.corrections();
        steps += smoothing.predicted_steps() - steps_before;
    });
    report_figure(is_calm, "derby steps corrected", corrections, "of", steps);
    CHECK((corrections == 0) == is_calm);
}

constexpr double high_frame_rate = 240;

/// The largest jump of a drawn point: how far a frame puts it from where its last two frames were leading.
struct Jumps {
    void see(Vec3 point) {
        if (path.size() >= 2) largest = std::max(largest, glm::distance(point, 2.0F * path.back() - path.end()[-2]));
        path.push_back(point);
    }

    std::vector<Vec3> path;
    float largest = 0;
};

/// Draws a car's nose, which shows its turns too, with smoothing and without.
struct Noses {
    void see(const Car& car) {
        smoothed.see(car.location.smoothed() + direction_of(car.rotation.smoothed().yaw) * (Car::length / 2));
        raw.see(car.location.predicted() + direction_of(car.rotation.predicted().yaw) * (Car::length / 2));
    }

    Jumps smoothed;
    Jumps raw;
};

/// Every run must stay under the limit, and every run of the control must pass it.
struct JumpFigure {
    void add(const Jumps& with, const Jumps& without) {
        on.push_back(with.largest);
        off.push_back(without.largest);
    }
    void check(const char* figure, float limit) const {
        report_figure(true, figure, "at most", std::ranges::max(on), "m, in", on.size(), "runs");
        report_figure(false, figure, std::ranges::min(off), "to", std::ranges::max(off), "m");
        CHECK(std::ranges::max(on) < limit);
        CHECK(std::ranges::min(off) > limit);
    }

    std::vector<float> on;
    std::vector<float> off;
};

TEST_CASE("a derby car does not jump when its owner changes") {
    JumpFigure figure;
    for_each_seed([&](std::uint64_t seed) {
        Stadium stadium(seed, high_frame_rate);
        stadium.ball().destroy();
        const std::array players{&stadium.join("ada"), &stadium.join("bob")};
        const std::array cars{&stadium.car_of(*players[0]), &stadium.car_of(*players[1])};
        const std::array drivers{cars[0]->controller(), cars[1]->controller()};
        // They are too far apart to be predicted as rivals, so each client goes from predicting to interpolating.
        Stadium::place(*cars[0], {-19, 9});
        Stadium::place(*cars[1], {-19, -9});
        stadium.play(2s);
        const auto accelerate = [&] {
            for (const MatchClient* each : players) {
                for (Car* car : each->world().actors<Car>()) car->set_input(Controls{.throttle = 1});
            }
        };
        stadium.play(1.5s, accelerate);

        std::array<Noses, 2> noses;
        const auto watch = [&] {
            accelerate();
            for (std::size_t i = 0; i < noses.size(); ++i) noses[i].see(*players[i]->find(*cars[0]));
        };
        stadium.play(0.1s, watch);
        drivers[0]->possess(*cars[1]);
        drivers[1]->possess(*cars[0]);
        stadium.play(1s, watch);
        REQUIRE_FALSE(players[0]->find(*cars[0])->is_simulated());
        REQUIRE(players[1]->find(*cars[0])->is_simulated());
        for (const Noses& each : noses) figure.add(each.smoothed, each.raw);
    });
    figure.check("jump at a change of owner", 0.1F);
}

TEST_CASE("a derby rocket does not jump when it is adopted") {
    JumpFigure figure;
    for_each_seed([&](std::uint64_t seed) {
        Stadium stadium(seed, high_frame_rate);
        const MatchClient& ada = stadium.join("ada");
        Stadium::place(stadium.car_of(ada), {-18, 8});
        stadium.play(2s);
        Car& own = *ada.find(stadium.car_of(ada));
        own.set_input(Controls{.throttle = 1});
        stadium.play(0.5s);
        own.press_input(&Controls::fire);
        stadium.play(Seconds(2.0 / 60));
        const sheaf::Ref<Rocket> rocket = ada.world().find_actor<Rocket>();
        REQUIRE(rocket);
        REQUIRE_FALSE(rocket->net_guid());

        // The control drops its stand-in when the server's rocket arrives, and goes on from that one's place.
        Jumps adopted;
        Jumps replaced;
        stadium.play(0.6s, [&] {
            REQUIRE(rocket);
            adopted.see(rocket->location.smoothed());
            replaced.see(rocket->net_guid() ? *rocket->location : rocket->location.smoothed());
        });
        CHECK(ada.find(*stadium.world().find_actor<Rocket>()) == rocket.get());
        figure.add(adopted, replaced);
    });
    figure.check("jump at an adoption", 0.02F);
}

TEST_CASE("a derby car does not jump when its input changes between ticks") {
    JumpFigure figure;
    for_each_seed([&](std::uint64_t seed) {
        Stadium stadium(seed, high_frame_rate);
        stadium.ball().destroy();
        const MatchClient& ada = stadium.join("ada");
        Stadium::place(stadium.car_of(ada), {-18, 0});
        stadium.play(2s);
        Car& own = *ada.find(stadium.car_of(ada));
        own.set_input(Controls{.throttle = 1});
        stadium.play(0.7s);

        // It weaves down the pitch, with each change at a random frame.
        std::mt19937 dice(seed);
        Noses nose;
        stadium.play(2s, [&] {
            const float back_to_middle = bearing_of({40, 0, 0}, own) > 0 ? 1 : -1;
            if (dice() % 8 == 0) own.set_input(Controls{dice() % 4 == 0 ? -1.0F : 1.0F, back_to_middle});
            nose.see(own);
        });
        figure.add(nose.smoothed, nose.raw);
    });
    figure.check("jump at a change of input", 0.02F);
}

}  // namespace derby::tests::figures
