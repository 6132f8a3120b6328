#include "duel_match.hpp"

namespace leaving_test {

using namespace duel;
using sheaf::ClientState;

TEST_CASE("a client may leave from inside its own callbacks, and keeps its world") {
    Match match(in_level("yard"));
    MatchClient& ada = match.begin_join("ada");
    std::vector<ClientState> states;
    const auto watch = ada.client().state_changed().subscribe([&](ClientState state) {
        states.push_back(state);
        ada.leave();
    });
    match.settle();
    CHECK(states == std::vector{ClientState::connected, ClientState::disconnected});
    CHECK(ada.world().find_actor<Crate>()->is_playing());
    CHECK(match.has_logged("info: ada left"));
}

TEST_CASE("a client may leave at any moment of its join") {
    Match match(in_level("yard"));
    MatchClient& ada = match.begin_join("ada");
    match.step(GENERATE(range(0, 4)));
    ada.leave();
    match.settle();
    CHECK(cause_of(ada) == DisconnectCause::left);
    CHECK(match.join("ada").is_connected());
}

TEST_CASE("an exception from a client's own program tells the server, which plays on") {
    Match match(in_level("tower"));
    const MatchClient& ada = match.begin_join("ada");
    const sheaf::ScopedSubscription breaks = ada.client().game_started().subscribe(
        [](sheaf::GameInstance&) { throw std::runtime_error("the spring snapped"); });
    CHECK_THROWS_WITH(match.step(10), "the spring snapped");
    match.step();
    CHECK(cause_of(ada) == DisconnectCause::fault);
    CHECK(match.has_logged("ada left: the client failed: the spring snapped"));
    CHECK(match.server().state() == ServerState::running);
}

TEST_CASE("a client takes the server's tick rate, and reports its link") {
    MatchOptions options = in_level("tower");
    options.tick_rate = 100;
    options.link.delay = 50ms;
    Match match(options);
    const MatchClient& ada = match.join("ada");
    const sheaf::Seconds before = ada.engine().time();
    match.step(100);
    CHECK_THAT((ada.engine().time() - before).count(), WithinAbs(1, 1e-9));
    CHECK(ada.client().stats().received_bytes > 0);
    CHECK_THAT(ada.connection().stats().round_trip.count(), WithinAbs(0.11, 0.03));
}

TEST_CASE("clients without a name get different ones") {
    Match match(in_level("yard"));
    CHECK(match.join("").is_connected());
    CHECK(match.join("").is_connected());
    CHECK_THROWS_WITH(match.join("a\tb"), ContainsSubstring("control characters"));
    CHECK(match.join("ada").is_connected());
}

}  // namespace leaving_test
