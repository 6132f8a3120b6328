#include "catch.hpp"
#include "rehearsal.hpp"

// To find who allocates, break on `operator new` in a debugger during the second `Rehearsal::play`.
namespace sheaf::bench {

TEST_CASE("the allocations of both sides are seen") {
    const Rehearsal rehearsal({"join", 100, 1, 0});
    CHECK(rehearsal.join_cost().server_allocations > 0);
    CHECK(rehearsal.join_cost().client_allocations >= 100);
}

TEST_CASE("neither side allocates in a steady tick") {
    // In the second, most actors make their first move after the warm-up.
    const Scene scene = GENERATE(with_clients("broadcast", 2), Scene{"idle", 5'000, 2, 5});
    CAPTURE(scene.name);
    const Cost cost = steady_cost(scene);
    CHECK(cost.server_allocations == 0);
    CHECK(cost.client_allocations == 0);
}

TEST_CASE("neither side allocates in a steady tick on a poor link") {
    const Cost cost = steady_cost(with_clients("broadcast", 2), poor_link);
    CHECK(cost.server_allocations == 0);
    CHECK(cost.client_allocations == 0);
}

TEST_CASE("the server does not allocate as actors come into view and go") {
    CHECK(steady_cost({"royale", 5'000, 40, 2'000, true}).server_allocations == 0);
}

}  // namespace sheaf::bench
