#include "duel_match.hpp"

namespace travel_test {

using namespace duel;

MatchOptions on_a_bad_link(std::uint64_t seed) {
    MatchOptions options = in_level("yard");
    options.link = bad_link;
    options.seed = seed;
    return options;
}

void travel(Match& match, const std::string& level) {
    REQUIRE(match.server().execute("travel " + level).ok);
    match.step();
    match.world().spawn<Crate>().weight = 11;
}

void check_arrival(Match& match, const MatchClient& player, const std::string& level) {
    match.settle();
    CHECK(player.world().level().name() == level);
    CHECK(player.game().has_first_view());
    CHECK(player.world().actors<Crate>().size() == 2);
    CHECK(player.game().subsystem<Tally>()->logins == 1);
    CHECK(match.differences() == Lines{});
}

TEST_CASE("clients travel along, without a new login") {
    Match match(on_a_bad_link(GENERATE(1, 2, 3)));
    match.world().spawn<Crate>();
    const MatchClient& ada = match.join("ada");
    match.settle();

    travel(match, "roof");
    check_arrival(match, ada, "roof");

    const sheaf::Ref<sheaf::World> first_visit = ada.world();
    travel(match, "roof");
    check_arrival(match, ada, "roof");
    CHECK(!first_visit);
}

TEST_CASE("a second travel may come at any moment of the first") {
    const int gap = GENERATE(range(0, 16));
    Match match(on_a_bad_link(gap));
    const MatchClient& ada = match.join("ada");
    match.settle();
    travel(match, "roof");
    match.step(gap);
    travel(match, "yard");
    check_arrival(match, ada, "yard");
}

TEST_CASE("a travel may come at any moment of a join") {
    const int gap = GENERATE(range(0, 20));
    Match match(on_a_bad_link(gap));
    const MatchClient& ada = match.begin_join("ada");
    match.step(gap);
    travel(match, "roof");
    check_arrival(match, ada, "roof");
}

TEST_CASE("a server that waits for clients can travel") {
    Match match(in_level("yard", [](ServerOptions& options) { options.wait_clients = 2; }));
    const MatchClient& ada = match.join("ada");
    travel(match, "roof");
    check_arrival(match, ada, "roof");
}

TEST_CASE("a client that does not follow a travel times out, and holds up nobody") {
    Match match(in_level("yard", [](ServerOptions& options) { options.load_timeout = 2s; }));
    MatchClient& ada = match.join("ada");
    MatchClient& bob = match.join("bob");
    match.settle();
    travel(match, "roof");
    for (int round = 0; round < 40; ++round) {
        match.step_server();
        bob.step();
    }
    ada.step();
    CHECK(ada.reason() == "dropped: the client did not load the level within 2 s");
    CHECK(bob.world().level().name() == "roof");
    CHECK(bob.differences() == Lines{});
}

}  // namespace travel_test
