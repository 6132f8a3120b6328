#include "rink.hpp"

#include <random>

namespace rink::rollback {

TEST_CASE("a car that pushes a predicted ball needs no correction, and one that pushes any other does") {
    const bool is_predicted = GENERATE(true, false);
    Rink rink(lossy_link);
    auto& ball = rink.place<Disc>({6, 0.5, 0});
    if (is_predicted) ball.predict_for(rink.ada.connection());
    rink.play(0.5s);
    const Disc& seen = *rink.ada.find(ball);
    CHECK(seen.is_simulated() == is_predicted);

    rink.own.set_input(Controls{.thrust = {1, 0}});
    bool was_ahead = false;
    rink.play(2s, [&] {
        was_ahead = was_ahead || seen.location.smoothed().x > ball.location->x;
        // The world step writes every disc, which must leave no trace in one that is not predicted.
        CHECK(seen.location->x <= ball.location->x + 0.001F);
    });
    REQUIRE(ball.location->x > 10);
    CHECK(was_ahead == is_predicted);
    CHECK((rink.smoothing().corrections() == 0) == is_predicted);
    rink.settle_paused();
    CHECK(rink.differences().empty());
}

TEST_CASE("predicted actors come from one tick, even if the updates fill several packets of which some are lost") {
    Rink rink({.loss = 0.15, .delay = 50ms, .jitter = 10ms});
    std::vector<Disc*> balls{&rink.place<Disc>({0, 10, 0})};
    std::vector<sheaf::Actor*> crowd(250);
    for (sheaf::Actor*& each : crowd) each = &rink.world().spawn<Shot>();
    balls.push_back(&rink.place<Disc>({0, 20, 0}));
    for (Disc* each : balls) {
        each->velocity = Vec3(6, 0, 0);
        each->predict_for(rink.ada.connection());
    }
    std::mt19937 dice(1);
    int compared = 0;
    rink.play(2s, [&] {
        for (sheaf::Actor* each : crowd) each->location = Vec3(dice() % 10'000, dice() % 10'000, 0);
        const Disc* first = rink.ada.find(*balls[0]);
        const Disc* last = rink.ada.find(*balls[1]);
        if (first == nullptr || last == nullptr) return;
        CHECK(first->location->x == last->location->x);
        ++compared;
    });
    CHECK(compared > 60);
}

TEST_CASE("both cars of a split screen are predicted, and a ball for as long as one of the players is to predict it") {
    Rink rink(lossy_link);
    sheaf::Connection& ada = rink.ada.connection();
    rink.ada.game().log_in_local_player({.player_name = "bob"});
    rink.play(1s);
    sheaf::Connection& bob = rink.ada.connection("bob");
    auto& second = rink.place<Car>({0, 50, 0});
    second.set_owning_connection(&bob);
    auto& ball = rink.place<Disc>({6, 50.5, 0});
    ball.predict_for(ada);
    ball.predict_for(bob);
    ball.stop_predicting_for(ada);
    rink.play(1s);

    Car& bobs = *rink.ada.find(second);
    rink.own.set_input(Controls{.thrust = {-1, 0}});
    bobs.set_input(Controls{.thrust = {1, 0}});
    rink.play(2s);
    REQUIRE(ball.location->x > 10);
    CHECK(rink.own.location.predicted().x < rink.car.location->x);
    CHECK(bobs.location.predicted().x > second.location->x);
    CHECK(rink.ada.find(ball)->location.predicted().x > ball.location->x);
    CHECK(rink.smoothing().corrections() == 0);

    ball.stop_predicting_for(bob);
    rink.play(1s);
    CHECK_FALSE(rink.ada.find(ball)->is_simulated());
}

TEST_CASE("a client goes on predicting the ball after a reload") {
    Rink rink;
    rink.place<Disc>({6, 0.5, 0}).predict_for(rink.ada.connection());
    rink.play(0.5s);
    REQUIRE(rink.reload(rink_module()));
    rink.play(1s);
    const std::vector<Disc*> discs = rink.ada.world().actors<Disc>();
    REQUIRE(discs.size() == 2);
    for (const Disc* each : discs) CHECK(each->is_simulated());
}

TEST_CASE("a rival is predicted with its last input, but never with a press") {
    Rink rink;
    const MatchClient& bob = rink.join("bob");
    auto& rival = rink.place<Car>({0, 50, 0});
    rival.set_owning_connection(&bob.connection());
    rival.predict_for(rink.ada.connection());
    rink.play(3s);
    bob.find(rival)->set_input(Controls{.thrust = {1, 0}});
    rink.play(1s);
    const Car& seen = *rink.ada.find(rival);
    const std::uint64_t corrections = rink.smoothing().corrections();
    rink.play(1s);
    CHECK(rink.smoothing().corrections() == corrections);
    CHECK(seen.location.smoothed().x > rival.location->x);

    bob.find(rival)->press_input(&Controls::fire);
    rink.play(1s, [&] { CHECK(seen.gun().ammo.predicted() >= 9); });
    CHECK(seen.gun().ammo == 9);
    CHECK(seen.fired == 0);

    rival.stop_predicting_for(rink.ada.connection());
    Course course;
    rink.play(2s, [&] { course.see(seen.location.smoothed().x); });
    CHECK(course.backwards == 0);
    CHECK(seen.location.smoothed().x < seen.location->x);
}

TEST_CASE("a component and a subsystem are predicted with their actor's input, and rolled back with it") {
    Rink rink;
    rink.own.press_input(&Controls::dash);
    rink.own.press_input(&Controls::fire);
    rink.play(Seconds(2.0 / 60));
    CHECK(rink.own.gun().ammo.predicted() == 9);
    CHECK(rink.own.gun().ammo == 10);
    CHECK(rink.own.dash().cooldown.predicted() > 27);
    CHECK(rink.own.velocity.predicted().x == 5);
    rink.play(1s);
    CHECK(rink.smoothing().corrections() == 0);

    // The client does not know yet that it cannot dash again.
    rink.car.dash().cooldown = 100;
    rink.own.press_input(&Controls::dash);
    rink.play(Seconds(2.0 / 60));
    CHECK(rink.own.velocity.predicted().x == 10);
    rink.play(Seconds(4.0 / 60));
    CHECK(rink.own.velocity.predicted().x == 5);
    CHECK(rink.smoothing().corrections() == 1);
}

TEST_CASE("a mismatch within the tolerance is let be, and each beyond it is signalled") {
    Rink rink;
    std::vector<std::string> names;
    double distance = 0;
    const auto listener = rink.smoothing().corrected.subscribe([&](const sheaf::Correction& correction) {
        names.push_back(correction.object.type().class_name() + "." + std::string(correction.property));
        distance = correction.distance;
    });
    const Physics& physics = *rink.ada.world().subsystem<Physics>();
    const auto runs_in_a_second = [&] {
        const int before = physics.runs;
        rink.play(1s);
        return physics.runs - before;
    };
    const int usual = runs_in_a_second();

    rink.car.location += Vec3(0.008, 0, 0);
    CHECK(runs_in_a_second() <= usual + 1);
    CHECK(names.empty());

    rink.car.location += Vec3(0.992, 0, 0);
    CHECK(runs_in_a_second() > usual + 5);
    CHECK(names == std::vector<std::string>{"Car.location"});
    CHECK_THAT(distance, WithinAbs(1, 0.002));

    rink.car.gun().ammo = 7;
    rink.play(1s);
    CHECK(names.back() == "Gun.ammo");
    CHECK(distance == 3);
}

TEST_CASE("a step's write to an unpredicted property of a component counts once") {
    Rink rink(clean_link, 144);
    for (Car* side : {&rink.car, &rink.own}) {
        side->after_step = [side](const Controls& controls, const Step& /*step*/) {
            side->gun().shots += controls.fire ? 1 : 0;
        };
    }
    rink.own.press_input(&Controls::fire);
    rink.car.location += Vec3(1, 0, 0);
    rink.play(0.05s);
    CHECK(rink.own.gun().shots == 1);
    rink.play(1s, [&] { CHECK(rink.own.gun().shots == 1); });
    CHECK(rink.smoothing().corrections() == 1);

    rink.own.after_step = [&](const Controls& /*controls*/, const Step& /*step*/) {
        rink.own.gun().log_book.push_back(1);
    };
    CHECK_THROWS_WITH(rink.play(0.1s), ContainsSubstring("cannot write Gun.log_book"));
    rink.own.after_step = nullptr;
}

TEST_CASE("two actors of one client stay in step, whenever each was given to it") {
    Rink rink(lossy_link);
    rink.own.set_input(Controls{.thrust = {0, 0.1}});
    auto& second = rink.place<Car>({6, 1, 0});
    second.set_owning_connection(&rink.ada.connection());
    rink.play(1s);
    rink.ada.find(second)->set_input(Controls{.thrust = {-1, 0}});
    rink.play(2s);
    REQUIRE(rink.car.velocity->x < -1);
    CHECK(rink.smoothing().corrections() == 0);
}

TEST_CASE("a coasting car is drawn without a jump or a step back as it changes hands") {
    Rink rink(lossy_link);
    rink.car.velocity = Vec3(20, 0, 0);
    rink.play(2s);
    Course course;
    for (sheaf::Connection* owner : {static_cast<sheaf::Connection*>(nullptr), &rink.ada.connection()}) {
        rink.car.set_owning_connection(owner);
        rink.play(2s, [&] { course.see(rink.own.location.smoothed().x); });
    }
    CHECK(course.backwards == 0);
    CHECK(course.longest_move < 2.5F * 20 / 60);
}

TEST_CASE("only the authority says who predicts an actor") {
    const Rink rink;
    CHECK_THROWS_WITH(rink.own.predict_for(rink.ada.connection()), ContainsSubstring("only the authority"));
    CHECK(rink.car.is_simulated());
}

TEST_CASE("a rival's inputs go only to the clients that predict it") {
    sheaf::testing::Match match({.modules = {rink_module()}});
    const MatchClient& ada = match.join("ada");
    const MatchClient& bob = match.join("bob");
    match.world().spawn<Car>().set_owning_connection(&ada.connection());
    auto& rival = match.world().spawn<Car>();
    rival.predict_for(ada.connection());
    rival.set_input(Controls{.thrust = {0.125, 0}});
    match.step(10);
    const auto has_been_told = [](const MatchClient& client) {
        return std::ranges::any_of(client.trace(),
                                   [](const std::string& line) { return line.find("0.125") != std::string::npos; });
    };
    CHECK(has_been_told(ada));
    CHECK_FALSE(has_been_told(bob));
}

}  // namespace rink::rollback
