#include "away.hpp"

#include <limits>

namespace staying_away_test {

using namespace duel;

TEST_CASE("a player who stays away is logged out when the time is up, and not before") {
    Match match(in_level("tower", [](ServerOptions& options) { options.reconnect_timeout = 12s; }));
    MatchClient& ada = match.join("ada");
    send_away(match, ada);
    match.step(steps_in(11s));
    REQUIRE((ada.is_connected() && ada.has_connection()));
    match.step(steps_in(2s));
    CHECK(!ada.has_connection());
    CHECK(cause_of(ada) == DisconnectCause::timed_out);
    CHECK_THAT(ada.reason(), ContainsSubstring("no reconnection within 12 s (last try: no server answered"));
    CHECK_THAT(match.log().back(), ContainsSubstring("warning: ada is gone") && ContainsSubstring("within 12 s"));
    CHECK(match.join("ada").is_connected());
}

TEST_CASE("with no time to reconnect, a silent link ends both sides at the link time-out") {
    Match match(in_level(GENERATE(as<std::string>(), "yard", "tower"), [](ServerOptions& options) {
        options.link_timeout = 1s;
        options.reconnect_timeout = 0s;
    }));
    MatchClient& ada = match.join("ada");
    ada.cut();
    ada.restore();
    match.step(steps_in(1.2s));
    CHECK(ada.reason() == "lost the server: the connection timed out after 1 s of silence");
    CHECK(match.has_logged("ada is gone: the connection timed out after 1 s of silence"));
    CHECK(!match.has_logged("away"));
}

TEST_CASE("a client that was frozen for too long is told that its place is gone") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    match.step_server(steps_in(40s));
    run_until_disconnected(match, ada);
    CHECK(cause_of(ada) == DisconnectCause::timed_out);
    CHECK(ada.reason() == "lost the server: it no longer keeps this player's place");
}

TEST_CASE("a player who leaves or is kicked is not waited for") {
    Match match(in_level("yard"));
    MatchClient& ada = match.join("ada");
    if (GENERATE(true, false)) {
        ada.leave();
    } else {
        ada.connection().kick("out");
    }
    match.step(3);
    CHECK((!ada.is_connected() && !ada.has_connection()));
    CHECK((!match.has_logged("away") && !ada.has_logged("reconnecting")));
}

TEST_CASE("a player who is kicked without a link goes at once, and learns why on returning") {
    Match match(in_level("yard"));
    MatchClient& ada = match.join("ada");
    ada.cut();
    if (GENERATE(true, false)) send_away(match, ada);
    ada.connection().kick("idle");
    match.step();
    CHECK(!ada.has_connection());
    match.step(steps_in(10s));
    ada.restore();
    run_until_disconnected(match, ada);
    CHECK(ada.reason() == "kicked: idle");
}

TEST_CASE("a client may give up while it reconnects, and the server hears of it if it can") {
    Match match(in_level("yard"));
    MatchClient& ada = match.join("ada");
    send_away(match, ada);
    ada.leave();
    CHECK(cause_of(ada) == DisconnectCause::left);
    ada.restore();
    match.step(steps_in(1s));
    CHECK(match.has_logged("ada left"));
}

TEST_CASE("only a player who is lost after the match's end makes it a failure") {
    const sheaf::Seconds patience = GENERATE(8s, 60s);
    Match match(in_level("tower", [&](ServerOptions& options) { options.finish_timeout = patience; }));
    MatchClient& ada = match.join("ada");
    const bool was_away = GENERATE(true, false);
    ada.cut();
    match.step(2);
    if (was_away) send_away(match, ada);
    match.server().finish();
    run_to_the_end(match);
    CHECK(match.server().failure().has_value() == !was_away);
}

TEST_CASE("the others get time to ack a logout that comes at the very end of a finish") {
    const sheaf::Seconds patience = GENERATE(as<sheaf::Seconds>(), 60s, 7.9s);
    Match match(in_level("yard", [&](ServerOptions& options) {
        options.finish_timeout = 8s;
        options.reconnect_timeout = patience;
    }));
    const auto mourner = match.game().logging_out.subscribe([&](sheaf::Connection&) { crate_of(match).weight = 1; });
    MatchClient& ada = match.join("ada");
    MatchClient& bob = match.join("bob");
    bob.set_link({.delay = 200ms});
    send_away(match, ada);
    match.server().finish();
    run_to_the_end(match);

    CHECK(match.server().failure().value_or("") == "");
    CHECK(bob.find(crate_of(match))->weight == 1);
    CHECK(match.server().stats().departures.timed_out == 1);
}

TEST_CASE("a player who returns while the goodbyes are on their way is told of the end") {
    Match match(in_level("yard", [](ServerOptions& options) { options.link.delay = 500ms; }));
    MatchClient& ada = match.join("ada");
    send_away(match, ada);
    match.server().stop();
    match.step();
    ada.restore();
    run_until_disconnected(match, ada);
    CHECK(ada.reason() == "the match ended");
}

TEST_CASE("a server names a time that it cannot use") {
    const auto start_with = [](sheaf::Seconds ServerOptions::* option, double seconds) {
        const Match match(in_level("yard", [&](ServerOptions& bad) { bad.*option = sheaf::Seconds(seconds); }));
    };
    const double seconds = GENERATE(-1.0, 1e9, std::numeric_limits<double>::quiet_NaN());
    CHECK_THROWS_WITH(start_with(&ServerOptions::link_timeout, seconds),
                      ContainsSubstring("link time-out must be from"));
    CHECK_THROWS_WITH(start_with(&ServerOptions::link_timeout, 10), ContainsSubstring("below the ack time-out"));
    CHECK_THROWS_WITH(start_with(&ServerOptions::reconnect_timeout, seconds), ContainsSubstring("reconnect time-out"));
}

}  // namespace staying_away_test
