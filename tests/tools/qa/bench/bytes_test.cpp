#include "catch.hpp"
#include "rehearsal.hpp"

// Each figure holds ENet's framing and the encryption.
namespace sheaf::bench {

TEST_CASE("an update in broadcast takes at most 4.5 bytes") {
    CHECK(steady_cost(with_clients("broadcast", 1)).bytes_per_update() <= 4.5);
}

TEST_CASE("a poor link costs broadcast at most a quarter more bytes") {
    const Scene scene = with_clients("broadcast", 4);
    const Cost good = steady_cost(scene);
    const Cost poor = steady_cost(scene, poor_link);
    CHECK(poor.bytes > good.bytes);
    CHECK(poor.bytes_per_update() <= 1.25 * good.bytes_per_update());
}

TEST_CASE("an actor takes at most 26 bytes at a join") {
    Rehearsal rehearsal(scene_named("join"));
    CHECK(rehearsal.join_cost().updates == 10'000);
    CHECK(rehearsal.join_cost().bytes_per_update() <= 26);
    CHECK(rehearsal.find_fault() == "");
}

// Fewer actors would change these figures, and all of them are too slow without optimisation.
#ifdef NDEBUG
TEST_CASE("an update in idle takes at most 6 bytes") {
    CHECK(steady_cost(with_clients("idle", 1)).bytes_per_update() <= 6);
}

TEST_CASE("an update in royale or massive takes at most 6.5 bytes") {
    CHECK(steady_cost(with_clients(GENERATE("royale", "massive"), 100)).bytes_per_update() <= 6.5);
}
#endif

}  // namespace sheaf::bench
