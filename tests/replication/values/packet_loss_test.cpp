#include "stage.hpp"

namespace packet_loss {

using namespace sample;

TEST_CASE("A lost change is repaired even if a later one is acked before the loss is known") {
    Stage stage;
    stage.thing.x = 1;
    stage.step_and_lose();
    stage.thing.y = 2;
    stage.match.step();
    const Thing& copy = copy_of(stage.ada, stage.thing);
    CHECK(copy.x == 1);
    CHECK(copy.y == 2);
    converge(stage.match);
}

TEST_CASE("A lost last change is sent again, once") {
    Stage stage;
    const Wiretap tap(stage.ada);
    stage.thing.x = 1;
    stage.step_and_lose();
    stage.match.step(100);
    CHECK(copy_of(stage.ada, stage.thing).x == 1);
    CHECK(tap.packets() == 2);
}

TEST_CASE("A client never sees a state that the server did not hold") {
    Stage stage;
    stage.thing.x = 1;
    stage.step_and_lose();
    stage.thing.y = 1;
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"x 0 to 1, y 1", "y 0 to 1, x 1"});
}

TEST_CASE("A value that goes from A to B and back reaches a client that holds B") {
    Stage stage;
    stage.ada.to_server().hold();
    stage.thing.x = 5;
    stage.match.step();
    stage.thing.x = 0;
    stage.match.step();
    CHECK(take_journal(stage.ada) == Lines{"x 0 to 5, y 0", "x 5 to 0, y 0"});
}

TEST_CASE("Late and repeated packets never take an actor back in time") {
    Stage stage;
    auto& lane = stage.ada.to_client();
    lane.hold();
    for (const int x : {10, 500'000, -3}) {
        stage.thing.x = x;
        stage.match.step();
    }
    REQUIRE(lane.held().size() == 3);
    for (const std::size_t index : {1, 0, 2, 1, 2, 0}) {
        lane.deliver_copy(index);
        stage.ada.step();
    }
    CHECK(take_journal(stage.ada) == Lines{"x 0 to 500000, y 0", "x 500000 to -3, y 0"});
}

TEST_CASE("A small step decodes from whichever version the client holds") {
    const unsigned delivered = GENERATE(range(0U, 16U));
    Stage stage;
    stage.ada.to_server().hold();
    unsigned step = 0;
    for (const int x : {3, -20, 130, 131}) {
        stage.thing.x = x;
        stage.thing.rotation = sheaf::Rotator{0, static_cast<float>(x) / 64, 0};
        if ((delivered >> step++ & 1U) != 0)
            stage.match.step();
        else
            stage.step_and_lose();
    }
    stage.thing.x = 129;
    stage.match.step();
    CHECK(stage.match.differences() == Lines{});
}

TEST_CASE("What client code overwrites does not disturb later updates") {
    Stage stage;
    stage.thing.x = 1000;
    stage.thing.items.push_back("a");
    stage.calm();
    Thing& copy = copy_of(stage.ada, stage.thing);
    copy.x = -77'777;
    copy.items.insert(0, "local");
    stage.thing.x += 1;
    stage.thing.items.push_back("b");
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"x 1000 to 1001, y 0", "added b"});
}

TEST_CASE("A late packet for a slot's earlier actor touches nothing") {
    Stage stage;
    auto& lane = stage.ada.to_client();
    lane.hold();
    stage.thing.x = 5;
    stage.thing.call<&Thing::ping>(1);
    stage.match.step();
    stage.thing.y = 6;
    stage.match.step();
    lane.hold(false);
    stage.thing.destroy();
    converge(stage.match);
    stage.match.world().spawn<Pebble>();
    stage.calm();

    lane.release_all();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{});
}

TEST_CASE("A late open does not bring a destroyed actor back") {
    Stage stage;
    stage.ada.to_client().hold();
    auto& brief = stage.match.world().spawn<Thing>();
    stage.match.step();
    stage.ada.to_client().hold(false);
    brief.destroy();
    stage.calm();
    stage.ada.to_client().release_all();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{});
}

TEST_CASE("A quiet client on a slow link that loses most packets is not taken for dead") {
    Stage stage({.modules = {game_module()}, .seed = static_cast<std::uint64_t>(GENERATE(1, 2, 3))});
    stage.ada.set_link({.loss = 0.7, .delay = 150ms, .jitter = 150ms});
    for (int i = 0; i < 20; ++i) {
        ++stage.thing.x;
        converge(stage.match);
    }
}

TEST_CASE("Packet numbers may wrap on the wire") {
    sheaf::testing::MatchOptions wrapping = options();
    wrapping.first_packet = GENERATE(std::uint64_t{65'500}, (std::uint64_t{1} << 32U) - 30);
    wrapping.link = bad_link();
    Stage stage(wrapping);
    for (int i = 0; i < 100; ++i) {
        stage.thing.x = i;
        stage.match.step();
    }
    converge(stage.match);
}

}  // namespace packet_loss
