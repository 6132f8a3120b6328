#include "race.hpp"

#include <limits>

namespace race::false_input {

/// ada's client stands still, and the test sends her inputs instead.
struct Forgery : Match {
    Forgery() : Match(Race::with_game({})) {
        runner.set_owning_connection(&ada.connection());
        drone.velocity = Vec3(30, 0, 0);
        ada.client().set_paused(true);
        step(60);
    }

    void send(std::uint32_t number, std::uint16_t view = 0, std::size_t count = 1, Move move = {{1, 0}},
              std::uint8_t epoch = 1) const {
        const std::vector<sheaf::detail::StampedInput> inputs(count, {number, view, std::make_shared<Move>(move)});
        Runner& own = *ada.find(runner);
        own.type().info().input->send(own, epoch, inputs);
    }
    int strides() const { return static_cast<int>(std::lround(runner.location->x / 0.23)); }

    MatchClient& ada = join("ada");
    Runner& runner = world().spawn<Runner>();
    Drone& drone = world().spawn<Drone>();
};

TEST_CASE("a client that sends inputs too fast moves no faster, and few of them are kept") {
    Forgery match;
    std::uint32_t number = 0;
    for (int tick = 0; tick < 60; ++tick) {
        for (int extra = 0; extra < 10; ++extra) match.send(++number);
        match.step();
    }
    CHECK(match.strides() == 59);
    match.step(100);
    CHECK(match.strides() == 69);
}

TEST_CASE("a client that sends inputs too slowly cannot hold its actor's time back") {
    Forgery match;
    const int steps_before = match.runner.new_steps;
    for (std::uint32_t number = 1; number <= 50; ++number) {
        match.send(number);
        match.step(6);
    }
    CHECK(match.strides() == 50);
    CHECK(match.runner.new_steps - steps_before >= 300 - 8 - 5);
}

TEST_CASE("old, repeated and wrapping numbers give at most one step each") {
    Forgery match;
    for (const std::uint32_t number : {0xFFFF'FFFEU, 0xFFFF'FFFEU, 0xFFFF'FFFFU, 0U, 0xFFFF'FFF0U, 0x7000'0000U, 5U})
        match.send(number);
    match.send(0x7000'0001U, 0, 1, {{1, 0}}, 9);
    match.step(30);
    CHECK(match.strides() == 4);
    CHECK(match.ada.is_connected());
}

TEST_CASE("too many inputs in a call, and those that the validator dislikes, are refused") {
    Forgery match;
    match.send(1, 0, sheaf::detail::inputs_per_call + 1);
    match.send(1, 0, 1, {{2, 0}});
    match.send(1, 0, 1, {{std::numeric_limits<float>::quiet_NaN(), 0}});
    match.step(10);
    CHECK(match.strides() == 0);
    CHECK(match.ada.connection().stats().refused_calls == 3);
}

TEST_CASE("no view time reaches into the future, or further back than the limit") {
    Forgery match;
    match.engine().smoothing().set_max_rewind(0.2s);
    Course behind;
    for (std::uint32_t number = 1; number <= 128; ++number) {
        match.send(number, static_cast<std::uint16_t>(number * 4099));
        match.step();
        behind.see(match.drone.location->x - match.drone.location.as_seen_by(match.ada.connection()).x);
        CHECK(*behind.last > -0.01F);
    }
    CHECK_THAT(behind.highest, WithinAbs(6, 0.01));
}

}  // namespace race::false_input
