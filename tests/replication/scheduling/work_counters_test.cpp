#include "stage.hpp"

namespace work_counters {

using namespace sample;

struct Work {
    std::uint64_t actors_visited;
    std::uint64_t encodes;
    std::uint64_t channels_visited;
    std::uint64_t relevance_checks;
    std::uint64_t bytes;
};

/// The work of 20 ticks in each of which 10 actors move a little.
Work work_with(int idle_actors, int clients, sheaf::Relevance relevance = {}) {
    Match match({.modules = {game_module()}, .trace = false});
    std::vector<Pebble*> pebbles;
    for (int i = 0; i < 10 + idle_actors; ++i) {
        pebbles.push_back(&match.world().spawn<Pebble>([&](Pebble& each) { each.set_relevance(relevance); }));
    }
    for (int i = 0; i < clients; ++i)
        match.join("client" + std::to_string(i)).connection().set_view_target(pebbles.front());
    match.settle();

    const sheaf::WorkCounters before = match.server().counters();
    for (int tick = 0; tick < 20; ++tick) {
        for (Pebble* pebble : std::span(pebbles).first(10)) pebble->location += sheaf::Vec3(0.2F, -0.1F, 0);
        match.step();
        match.step();
    }
    const sheaf::WorkCounters& after = match.server().counters();
    REQUIRE(match.differences() == Lines{});
    return {after.actors_visited - before.actors_visited, after.encodes - before.encodes,
            after.channels_visited - before.channels_visited, after.relevance_checks - before.relevance_checks,
            after.bytes_sent - before.bytes_sent};
}

TEST_CASE("Idle actors add no visits") {
    const sheaf::Relevance relevance = GENERATE(sheaf::Relevance::always(), sheaf::Relevance::within(100));
    for (const int idle : {0, 2000}) {
        const Work work = work_with(idle, 2, relevance);
        CHECK(work.actors_visited == 200);
        // Each client takes each tick's ten updates as one run.
        CHECK(work.channels_visited == 40);
        CHECK(work.encodes == 200);
        CHECK(work.relevance_checks == 0);
    }
}

TEST_CASE("More observers add no encodes") {
    for (const int clients : {1, 16}) {
        const Work work = work_with(0, clients);
        CHECK(work.encodes == 200);
        CHECK(work.actors_visited == 200);
        CHECK(work.channels_visited == 20U * clients);
    }
}

TEST_CASE("A small move costs three bytes, and its packet nine") {
    CHECK(work_with(0, 1).bytes <= 20 * (10 * 3 + 9));
}

TEST_CASE("A world in which nothing changes costs nothing") {
    Stage stage(in_the_yard());
    const sheaf::WorkCounters before = stage.match.server().counters();
    stage.match.step(100);
    const sheaf::WorkCounters& after = stage.match.server().counters();
    CHECK(after.actors_visited == before.actors_visited);
    CHECK(after.channels_visited == before.channels_visited);
    CHECK(after.packets_sent == before.packets_sent);
}

TEST_CASE("A bunch is not repeated while its ack is on the way") {
    Stage stage({.modules = {game_module()}, .link = {.delay = 200ms}});
    const std::uint64_t before = stage.match.server().counters().bunches_sent;
    stage.thing.x = 1;
    converge(stage.match);
    CHECK(stage.match.server().counters().bunches_sent == before + 1);
}

}  // namespace work_counters
