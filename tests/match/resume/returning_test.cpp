#include "away.hpp"

namespace returning_test {

using namespace duel;

TEST_CASE("a client that returns matches a server that destroyed, removed and spawned meanwhile") {
    MatchOptions options = in_level("yard");
    options.link = GENERATE(sheaf::LinkSpec{}, bad_link);
    Match match(options);
    auto& x = match.world().spawn<Crate>();
    auto& y = match.world().spawn<Crate>();
    auto& paint = y.add_component<Paint>();
    MatchClient& ada = match.join("ada");
    y.set_owning_connection(&ada.connection());
    match.settle();
    const sheaf::Ref<Crate> x_copy = ada.find(x);
    const sheaf::Ref<Crate> y_copy = ada.find(y);
    const sheaf::Ref<Paint> paint_copy = ada.find(paint);
    const sheaf::Connection* player = &ada.connection();

    send_away(match, ada);
    x.destroy();
    paint.destroy();
    auto& z = match.world().spawn<Crate>();
    z.weight = 9;
    match.step(steps_in(25s));
    REQUIRE((x_copy && paint_copy));
    bring_back(match, ada);
    match.settle();

    CHECK(match.differences() == Lines{});
    CHECK((!x_copy && !paint_copy));
    CHECK(ada.find(z)->weight == 9);
    CHECK(ada.find(y) == y_copy.get());
    CHECK(y.owning_connection() == player);
    CHECK(match.game().connections().size() == 1);
    CHECK(match.game().subsystem<Tally>()->logins == 1);
}

TEST_CASE("gameplay on both sides, the logs and the console tell of each absence") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    std::vector<bool> on_server;
    std::vector<bool> on_client;
    const auto server_watch =
        match.game().away_changed.subscribe([&](sheaf::Connection& who) { on_server.push_back(who.is_away()); });
    const auto client_watch =
        ada.game().reconnecting_changed.subscribe([&] { on_client.push_back(ada.game().is_reconnecting()); });

    for (int round = 0; round < 2; ++round) {
        send_away(match, ada);
        match.step(steps_in(3s));
        CHECK_THAT(match.server().execute("status").text, ContainsSubstring("1 ada: away for 3."));
        CHECK((!match.server().is_settled() && !ada.client().is_settled()));
        CHECK(match.server().stats().away_clients == 1);
        CHECK(match.server().stats().worst_round_trip == 0s);
        bring_back(match, ada);
        CHECK_THAT(match.server().execute("status").text,
                   !ContainsSubstring("away") && !ContainsSubstring("memory:1,"));
    }
    CHECK(on_server == std::vector{true, false, true, false});
    CHECK(on_client == on_server);
    CHECK(match.server().stats().reconnections == 2);
    CHECK(match.server().stats().departures.left == 0);
    CHECK((match.has_logged("warning: ada is away") && match.has_logged("ada is back from memory:")));
    CHECK((ada.has_logged("warning: reconnecting") && ada.has_logged("reconnected")));
}

TEST_CASE("nothing is sent to a player who is away, and the others play on") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    MatchClient& bob = match.join("bob");
    send_away(match, ada);
    const std::uint64_t sent = ada.connection().stats().sent_packets;
    match.step(100);
    CHECK(ada.connection().stats().sent_packets == sent);
    CHECK(bob.differences() == Lines{});
}

TEST_CASE("a client may return before the server has noticed the loss") {
    Match match(in_level("yard"));
    MatchClient& ada = match.join("ada");
    ada.cut();
    ada.restore();
    while (!ada.game().is_reconnecting()) ada.step();
    match.step(5);
    CHECK((match.has_logged("ada is away: the client gave up") && match.has_logged("ada is back")));
    crate_of(match).weight = 1;
    match.settle();
    CHECK(match.differences() == Lines{});
    CHECK(!match.has_logged("is gone"));
}

TEST_CASE("a quiet link is not taken for a lost one") {
    MatchOptions options = in_level("yard");
    options.link = bad_link;
    Match match(options);
    const MatchClient& ada = match.join("ada");
    match.step(steps_in(60s));
    CHECK((!match.has_logged("away") && !ada.has_logged("reconnecting")));
}

TEST_CASE("a travel and a feature reach a client that was away, however long they waited", "[modules]") {
    Match match(in_level("yard", [](ServerOptions& options) { options.load_timeout = 8s; }));
    MatchClient& ada = match.join("ada");
    match.settle();
    const bool is_before_noticing = GENERATE(true, false);
    ada.cut();
    if (!is_before_noticing) send_away(match, ada);
    if (GENERATE(true, false)) REQUIRE(match.server().execute("feature activate armour").ok);
    REQUIRE(match.server().execute("travel roof").ok);
    match.step(steps_in(20s));
    bring_back(match, ada);
    match.settle();
    CHECK(ada.world().level().name() == "roof");
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a cut at any step of a feature's handshake neither loses nor repeats a message", "[modules]") {
    MatchOptions options = in_level("yard");
    options.link = {.delay = 50ms};
    Match match(options);
    MatchClient& ada = match.join("ada");
    REQUIRE(match.server().execute("feature activate armour").ok);
    match.step(GENERATE(range(0, 8)));
    send_away(match, ada);
    bring_back(match, ada);
    match.settle();
    CHECK(match.differences() == Lines{});
}

TEST_CASE("one who is away keeps their slot and their name") {
    Match match(in_level("yard", [](ServerOptions& options) { options.max_clients = 1; }));
    MatchClient& ada = match.join("ada");
    send_away(match, ada);
    CHECK(match.join("bob").reason() == "refused: the server is full");
    CHECK(match.join("ada").reason() == "refused: the name ada is taken by a player who is away, for up to 30 s more");
    bring_back(match, ada);
    CHECK(ada.is_connected());
}

TEST_CASE("a finish waits for a player who is away") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    send_away(match, ada);
    match.server().finish();
    match.step(steps_in(15s));
    ada.restore();
    run_to_the_end(match);
    CHECK(!match.server().failure());
    CHECK(cause_of(ada) == DisconnectCause::match_ended);
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a server that stalls for longer than it waits for an ack keeps its players") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    MatchClient& bob = match.join("bob");
    ada.to_server().hold();
    match.step(2);
    // Only bob's machine runs: he gives up on his link, and ada's last acks are still on their way.
    bob.step(steps_in(15s));
    match.step(2);
    ada.to_server().release_all();
    match.step(steps_in(15s));
    CHECK((ada.is_connected() && bob.is_connected()));
    CHECK(match.differences() == Lines{});
}

}  // namespace returning_test
