#include "duel_match.hpp"

namespace login_test {

using namespace duel;

TEST_CASE("a player is asked for, logged in and logged out, once each") {
    Match match(in_level("yard"));
    Lines events;
    const auto asked = match.game().login_requested.subscribe(
        [&](sheaf::LoginRequest& request) { events.push_back("ask " + request.player_name + " " + request.address); });
    const auto in = match.game().logged_in.subscribe([&](auto& who) { events.push_back("in " + who.player_name()); });
    const auto out =
        match.game().logging_out.subscribe([&](auto& who) { events.push_back("out " + who.player_name()); });

    MatchClient& ada = match.join("ada");
    CHECK(ada.connection().id() == ada.client().connection_id());
    CHECK(ada.game().local_players().at(0)->player_name() == "ada");
    ada.leave();
    match.settle();

    CHECK(events == Lines{"ask ada memory:1", "in ada", "out ada"});
    CHECK(cause_of(ada) == DisconnectCause::left);
    CHECK(match.game().connections().empty());
}

TEST_CASE("the game's refusal reaches the client, and sees every earlier login") {
    Match match(in_level("yard"));
    const auto one_seat = match.game().login_requested.subscribe([&](sheaf::LoginRequest& request) {
        if (!match.game().connections().empty()) request.refusal = "one at a time";
    });
    MatchClient& ada = match.begin_join("ada");
    MatchClient& bob = match.begin_join("bob");
    match.settle();

    CHECK(ada.is_connected());
    CHECK(cause_of(bob) == DisconnectCause::refused);
    CHECK(bob.reason() == "refused: one at a time");
    CHECK(match.game().subsystem<Tally>()->logins == 1);
}

TEST_CASE("a name and a seat are free again once their player has left") {
    Match match(in_level("yard", [](ServerOptions& options) { options.max_clients = 1; }));
    MatchClient& first = match.join("ada");
    CHECK(match.join("ada").reason() == "refused: the name ada is taken");
    CHECK(match.join("bob").reason() == "refused: the server is full");

    first.leave();
    MatchClient& again = match.join("ada");
    match.settle();
    CHECK(again.connection().id() > first.client().connection_id());
    CHECK(!first.has_connection());
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a kick shows its reason, even from inside the login") {
    Match match(in_level("yard"));
    const auto bouncer = match.game().logged_in.subscribe([](sheaf::Connection& who) { who.kick("not\ntoday"); });
    MatchClient& ada = match.join("ada");
    match.settle();
    CHECK(cause_of(ada) == DisconnectCause::kicked);
    CHECK(ada.reason() == "kicked: not\\x0atoday");
    CHECK(match.game().connections().empty());
}

TEST_CASE("both sides time out of a cut link") {
    Match match(in_level("yard"));
    MatchClient& ada = match.join("ada");
    ada.cut();
    REQUIRE(match.step_until([&] { return !ada.is_connected() && !ada.has_connection(); }));
    CHECK(cause_of(ada) == DisconnectCause::timed_out);
    CHECK(match.has_logged("warning: ada is gone"));
}

TEST_CASE("a client that stops acking is told why it is dropped") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    ada.to_server().hold();
    REQUIRE(match.step_until([&] { return !ada.is_connected(); }));
    CHECK(cause_of(ada) == DisconnectCause::fault);
    CHECK_THAT(ada.reason(), ContainsSubstring("ack"));
}

TEST_CASE("the first view is signalled once, when all has arrived") {
    MatchOptions options = in_level("yard");
    options.link = bad_link;
    Match match(options);
    for (int count = 0; count < 500; ++count) match.world().spawn<Crate>();

    MatchClient& ada = match.begin_join("ada");
    std::vector<std::size_t> crates_seen;
    const auto started = ada.client().game_started().subscribe([&](sheaf::GameInstance& game) {
        game.first_view_complete.subscribe(game, [&] { crates_seen.push_back(ada.world().actors<Crate>().size()); });
    });
    match.settle();
    CHECK(crates_seen == std::vector<std::size_t>{501});
}

TEST_CASE("a listen server's own player comes first, through the same hooks") {
    MatchOptions options = in_level("yard");
    options.net_mode = sheaf::NetMode::listen_server;
    Match match(options);
    MatchClient& ada = match.join("ada");
    match.settle();

    const sheaf::Connection& host = *match.game().connections().at(0);
    CHECK((host.is_local() && host.id() == 1 && host.player_name() == "host"));
    CHECK(match.game().local_players().size() == 1);
    CHECK(ada.game().subsystem<Tally>()->logins == 2);
    CHECK(match.join("host").reason() == "refused: the name host is taken");
    CHECK(!match.server().execute("kick host").ok);
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a standalone game plays and commits without a socket") {
    sheaf::Server server({.modules = {duel_module()}, .net_mode = sheaf::NetMode::standalone, .ticks = 2});
    server.world().find_actor<Crate>()->call<&Crate::load>(2);
    while (server.state() != ServerState::stopped) {
        server.tick();
        server.wait_for_tick();
    }
    CHECK(server.port() == 0);
    CHECK(server.game().subsystem<Tally>()->logins == 1);
    CHECK(server.world().find_actor<Crate>()->weight == 7);
    CHECK(server.counters().actors_visited > 0);
}

TEST_CASE("a dedicated server has no player of its own") {
    const Match match(in_level("yard"));
    CHECK(match.game().connections().empty());
    CHECK(match.game().local_players().empty());
}

}  // namespace login_test
