#include "away.hpp"

#include <utility>

// Each time-out is the one that its option states, also while one side is too busy to answer.
namespace slow_loads_test {

using namespace duel;

/// Steps the server until it has told the client to load its first level or the next.
void start_loading(Match& match, MatchClient& player, bool is_first) {
    if (is_first) {
        player.step();
        return match.step_server();
    }
    match.server().execute("feature activate armour");
    match.step_server();
}

TEST_CASE("a client has the whole load time-out to load, even where nobody may reconnect", "[modules]") {
    const sheaf::Seconds time_to_return = GENERATE(0s, 30s);
    Match match(in_level("tower", [&](ServerOptions& options) {
        options.load_timeout = 60s;
        options.reconnect_timeout = time_to_return;
    }));
    const bool is_first = GENERATE(true, false);
    MatchClient& ada = is_first ? match.begin_join("ada") : match.join("ada");
    start_loading(match, ada, is_first);
    match.step_server(steps_in(59s));
    match.settle_paused();
    CHECK(ada.is_connected());
    CHECK(!ada.has_logged("reconnecting"));
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a client that stays silent in a load is away at the link time-out, and gone at the load time-out",
          "[modules]") {
    Match match(in_level("tower", [](ServerOptions& options) { options.reconnect_timeout = 0s; }));
    MatchClient& ada = match.join("ada");
    start_loading(match, ada, false);
    match.step_server(steps_in(5.5s));
    CHECK(ada.connection().is_away());
    match.step_server(steps_in(25s));
    CHECK(match.has_logged("ada is gone: the connection timed out after 30 s of silence"));
}

TEST_CASE("a server's own stall does not make a joining client late") {
    Match match(in_level("tower"));
    MatchClient& ada = match.begin_join("ada");
    bool has_stalled = false;
    // Time passes for all while the client steps, and its hello waits to be read.
    match.game().set_repeating_timer(1ms, [&] {
        if (!std::exchange(has_stalled, true)) ada.step(steps_in(8s));
    });
    match.step_server();
    REQUIRE(has_stalled);
    match.settle_paused();
    CHECK(ada.is_connected());
}

TEST_CASE("a long link time-out is the real one") {
    Match match(in_level("tower", [](ServerOptions& options) {
        options.link_timeout = 20s;
        options.ack_timeout = 40s;
    }));
    MatchClient& ada = match.join("ada");
    ada.cut();
    match.step(steps_in(14s));
    CHECK((!ada.connection().is_away() && !ada.game().is_reconnecting()));
    match.step(steps_in(7s));
    CHECK((ada.connection().is_away() && ada.game().is_reconnecting()));
}

TEST_CASE("a claim that comes after the hello time-out costs only that try") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    send_away(match, ada);
    ada.restore();
    // Each step of the client's may dial, and its next one claims.
    for (int step = 0; step < 12 && !match.has_logged("said no hello"); ++step) {
        ada.step();
        match.step_server(steps_in(6s));
    }
    REQUIRE(match.has_logged("said no hello"));
    bring_back(match, ada);
    CHECK(ada.is_connected());
}

}  // namespace slow_loads_test
