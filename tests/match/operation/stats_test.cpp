#include "duel_match.hpp"

namespace stats_test {

using namespace duel;

TEST_CASE("a server's totals keep the traffic of those who have left") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    match.join("bob").set_link({.delay = 100ms});
    match.step(60);
    const sheaf::ServerStats before = match.server().stats();
    CHECK(before.clients == 2);
    CHECK(before.actors == match.world().actors().size());
    CHECK(before.worst_round_trip > 150ms);
    CHECK(before.mean_round_trip < before.worst_round_trip);

    ada.leave();
    match.step(5);
    const sheaf::ServerStats after = match.server().stats();
    CHECK(after.clients == 1);
    CHECK(after.joins == 2);
    CHECK(after.departures.left == 1);
    CHECK(after.received_bytes >= before.received_bytes);
    CHECK(after.sent_packets == match.server().counters().packets_sent);
    CHECK(after.sent_bytes == match.server().counters().bytes_sent);
}

TEST_CASE("each refusal and each departure is counted once, under its cause") {
    Match match(in_level("tower", [](ServerOptions& options) { options.max_clients = 2; }));
    const auto doorman = match.game().login_requested.subscribe([](sheaf::LoginRequest& request) {
        if (request.player_name == "eve") request.refusal = "banned";
    });
    MatchClient& ada = match.join("ada");
    match.join("ada");
    match.join("eve");
    MatchClient& bob = match.join("bob");
    match.join("cy");
    ada.connection().kick("enough");
    bob.cut();
    REQUIRE(match.step_until([&] { return match.server().stats().clients == 0; }));

    const sheaf::ServerStats stats = match.server().stats();
    CHECK(stats.refusals.name == 1);
    CHECK(stats.refusals.game == 1);
    CHECK(stats.refusals.full == 1);
    CHECK(stats.departures.kicked == 1);
    CHECK(stats.departures.timed_out == 1);
    CHECK(stats.departures.left + stats.departures.fault == 0);
}

}  // namespace stats_test
