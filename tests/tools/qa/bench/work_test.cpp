#include "catch.hpp"
#include "rehearsal.hpp"

namespace sheaf::bench {

TEST_CASE("a tick in which nothing moves costs no work") {
    Rehearsal rehearsal(GENERATE(with_clients("broadcast", 2), Scene(small_royale)));
    CHECK(rehearsal.play(5).work.bunches_sent > 0);
    rehearsal.settle();

    const WorkCounters work = rehearsal.rest(30).work;
    CHECK(work.actors_visited == 0);
    CHECK(work.encodes == 0);
    CHECK(work.channels_visited == 0);
    CHECK(work.relevance_checks == 0);
    CHECK(work.bunches_sent == 0);
}

TEST_CASE("work follows the changes and the clients, and not the idle actors") {
    const Scene scene = GENERATE(Scene{"base", 500, 2, 20}, Scene{"more actors", 5'000, 2, 20},
                                 Scene{"more clients", 500, 20, 20}, Scene{"more changes", 500, 2, 200});
    CAPTURE(scene.name);
    const Cost cost = steady_cost(scene);
    const std::uint64_t moves = 60 * scene.changes;

    CHECK(cost.work.actors_visited == moves);
    CHECK(cost.work.encodes <= moves);
    CHECK(cost.work.relevance_checks == 0);
    CHECK(cost.work.channels_visited <= moves * scene.clients);
    CHECK(cost.work.bunches_sent <= moves * scene.clients);
    CHECK(cost.datagrams == 60 * scene.clients);
    // One move in 1,681 has no step, and so is no update.
    CHECK(cost.updates > moves * scene.clients * 99 / 100);
}

TEST_CASE("a change is encoded once, however many see it") {
    const Cost few = steady_cost({"few", 500, 1, 20});
    const Cost many = steady_cost({"many", 500, 10, 20});
    CHECK(few.work.encodes > 0);
    CHECK(many.work.encodes == few.work.encodes);
    CHECK(many.updates == 10 * few.updates);
    CHECK(many.bytes == 10 * few.bytes);
}

TEST_CASE("relevance is decided only for actors that cross the edge of a view") {
    const Cost cost = steady_cost(small_royale);
    CHECK(cost.work.actors_visited == 60 * small_royale.changes);
    CHECK(cost.work.encodes < cost.work.actors_visited / 10);
    CHECK(cost.work.relevance_checks > 0);
    CHECK(cost.work.relevance_checks < cost.updates / 20);
}

}  // namespace sheaf::bench
