#include "stage.hpp"

namespace calls_to_clients {

using namespace sample;

TEST_CASE("A multicast runs on the server and on those who saw the actor at the call") {
    Stage stage;
    const MatchClient& bob = stage.match.join("bob");
    stage.thing.set_relevance(sheaf::Relevance::group());
    stage.thing.set_group("red");
    stage.ada.connection().join_group("red");
    stage.calm();

    CHECK(stage.thing.call<&Thing::ping>(1) == CallResult::queued);
    stage.ada.connection().leave_group("red");
    bob.connection().join_group("red");
    stage.step_and_lose();
    converge(stage.match);
    CHECK(take_journal(stage.match.engine()) == Lines{"ping 1 at x 0"});
    CHECK(take_journal(stage.ada) == Lines{"ping 1 at x 0", "left", "irrelevant at x 0"});
    CHECK(take_journal(bob) == Lines{"begin at x 0"});
}

TEST_CASE("A call finds the state that was written before it, though that packet was lost") {
    Stage stage;
    stage.thing.table.set("key", 1);
    if (GENERATE(false, true)) stage.step_and_lose();
    stage.thing.call<&Thing::look_up>("key");
    stage.step_and_lose();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"added key 1", "found key"});
}

TEST_CASE("A superseded bunch still gives its reliable calls, in order, but not its unreliable ones") {
    Stage stage;
    auto& lane = stage.ada.to_client();
    lane.hold();
    for (int i = 1; i <= 3; ++i) {
        stage.thing.x = i;
        stage.thing.call<&Thing::ping>(i);
        stage.thing.call<&Thing::hint>(i);
        stage.match.step();
    }
    for (const std::size_t index : {2, 2, 1, 0, 0}) {
        lane.deliver_copy(index);
        stage.ada.step();
    }
    CHECK(take_journal(stage.ada) ==
          Lines{"x 0 to 3, y 0", "hint 3", "ping 1 at x 3", "ping 2 at x 3", "ping 3 at x 3"});
}

TEST_CASE("The last values and a reliable call come before the destroy, under loss") {
    sheaf::testing::MatchOptions lossy = options();
    lossy.link = bad_link();
    lossy.seed = GENERATE(range(1, 11));
    Stage stage(lossy);
    stage.thing.x = 10;
    stage.thing.call<&Thing::ping>(1);
    stage.match.step(lossy.seed % 3);
    stage.thing.destroy();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"x 0 to 10, y 0", "ping 1 at x 10", "destroyed at x 10"});
}

TEST_CASE("A subobject that is removed first runs the reliable calls made before") {
    Stage stage;
    auto& part = stage.thing.add_component<Part>();
    stage.step_and_lose();
    part.call<&Part::ring>(1);
    stage.step_and_lose();
    part.text = "last";
    part.call<&Part::ring>(2);
    part.destroy();
    stage.step_and_lose();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"gained Part", "part begins with last", "ring 1 with last",
                                           "ring 2 with last", "part destroyed with last", "lost Part"});
}

TEST_CASE("A client RPC goes to the owner, or to one chosen connection") {
    Stage stage;
    const MatchClient& bob = stage.match.join("bob");
    stage.calm();
    CHECK(stage.thing.call<&Thing::tell>("nobody") == CallResult::refused);
    CHECK(stage.match.has_logged("no owning connection"));

    stage.thing.set_owning_connection(&stage.ada.connection());
    stage.calm();
    stage.thing.call<&Thing::tell>("owner");
    stage.thing.call_on<&Thing::tell>(bob.connection(), "chosen");
    stage.thing.call_on<&Thing::ping>(bob.connection(), 1);
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"told owner"});
    CHECK(take_journal(bob) == Lines{"told chosen", "ping 1 at x 0"});
    CHECK(take_journal(stage.match.engine()) == Lines{});

    stage.thing.set_relevance(sheaf::Relevance::owner_only());
    stage.calm();
    CHECK(stage.thing.call_on<&Thing::tell>(bob.connection(), "hidden") == CallResult::refused);
    CHECK(copy_of(stage.ada, stage.thing).call<&Thing::ping>(2) == CallResult::refused);
}

TEST_CASE("A call waits for a channel that is about to open") {
    Stage stage(in_the_yard());
    SECTION("on an actor that is spawned at login") {
        const auto on_login = stage.match.game().logged_in.subscribe([&](sheaf::Connection& connection) {
            auto& own = stage.match.world().spawn<Thing>();
            own.set_relevance(sheaf::Relevance::owner_only());
            own.set_owning_connection(&connection);
            CHECK(own.call<&Thing::tell>("welcome") == CallResult::queued);
        });
        const MatchClient& bob = stage.match.join("bob");
        converge(stage.match);
        CHECK(count_lines(take_journal(bob), {"told welcome"}) == 1);
    }
    SECTION("on an untouched placed actor") {
        placed<Thing>(stage.match.world(), "Door").call<&Thing::ping>(1);
        converge(stage.match);
        CHECK(take_journal(stage.ada) == Lines{"ping 1 at x 7"});
    }
    SECTION("on an actor that returns before its close is acked") {
        stage.thing.set_relevance(sheaf::Relevance::owner_only());
        stage.step_and_lose();
        stage.thing.set_owning_connection(&stage.ada.connection());
        stage.thing.call<&Thing::tell>("back");
        converge(stage.match);
        CHECK(take_journal(stage.ada) ==
              Lines{"left", "irrelevant at x 0", "begin at x 0", "mine, secret ", "told back"});
    }
}

TEST_CASE("5,000 reliable calls at 200 ms and 10% loss run in order, while state still flows") {
    Stage stage({.modules = {game_module()}, .link = {.loss = 0.1, .delay = 100ms}, .trace = false});
    const Thing& copy = copy_of(stage.ada, stage.thing);
    stage.ada.connection().set_bytes_per_second(10'000);
    for (int i = 0; i < 5000; ++i) REQUIRE(stage.thing.call<&Thing::ping>(i) == CallResult::queued);
    for (int i = 1; i <= 30; ++i) {
        stage.thing.label = std::to_string(i);
        stage.match.step();
    }
    CHECK(std::stoi(copy.label) > 20);
    CHECK(stage.ada.connection().stats().queued_bytes > 0);
    converge(stage.match);

    Lines expected;
    for (int i = 0; i < 5000; ++i) expected.push_back("ping " + std::to_string(i) + " at x 0");
    CHECK(take_journal(stage.ada) == expected);
    CHECK(stage.ada.connection().stats().queued_bytes == 0);
}

TEST_CASE("A full reliable queue refuses more, and runs nothing, until it drains") {
    Stage stage({.modules = {game_module()}, .trace = false});
    for (std::size_t i = 0; i < sheaf::limits::queued_calls; ++i)
        REQUIRE(stage.thing.call<&Thing::ping>(0) == CallResult::queued);
    CHECK(stage.thing.call<&Thing::ping>(1) == CallResult::full);
    CHECK(take_journal(stage.match.engine()).size() == sheaf::limits::queued_calls);
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines(sheaf::limits::queued_calls, "ping 0 at x 0"));
    CHECK(stage.thing.call<&Thing::ping>(1) == CallResult::queued);
}

TEST_CASE("A call far above a packet keeps its place in the order") {
    Stage stage({.modules = {game_module()}, .link = bad_link(), .trace = false});
    stage.thing.set_owning_connection(&stage.ada.connection());
    stage.calm();
    const Lines texts{"before", std::string(200'000, 'x'), "after"};
    for (const std::string& text : texts) {
        stage.thing.call<&Thing::tell>(text);
        stage.match.step();
    }
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"told before", "told " + texts[1], "told after"});
}

}  // namespace calls_to_clients
