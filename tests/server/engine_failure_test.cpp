#include "market_match.hpp"
#include "temp_folder.hpp"

#include <sheaf/client/replay_player.hpp>

namespace engine_failure_test {

using namespace market;

TEST_CASE("a server whose game fails ends after that tick, and tells its clients why") {
    MatchOptions options = market_in("fair");
    options.settings = {{"fail_at", "20"}};
    Match match(options);
    const MatchClient& ada = match.join("ada", {.settings = sheaf::KeyValues{}});
    REQUIRE(match.step_until([&] { return match.server().state() == ServerState::stopped; }));
    CHECK(match.server().tick_number() == 20);
    CHECK(match.server().failure() == "the till is empty");
    CHECK(ada.client().disconnection().value().cause == DisconnectCause::fault);
    CHECK(ada.reason() == "dropped: the server failed: the till is empty");
}

TEST_CASE("a failure between ticks ends the match with no more gameplay, whatever its state") {
    MatchOptions options = market_in("fair");
    const std::size_t awaited = GENERATE(0U, 1U);
    options.configure_server = [&](sheaf::ServerOptions& server) { server.wait_clients = awaited; };
    Match match(options);
    match.server().set_paused(GENERATE(false, true));
    answer(match, "ruin \"the save is corrupt\"");
    if (GENERATE(false, true)) match.server().finish();
    match.step();
    CHECK(match.server().state() >= ServerState::closing);
    CHECK(match.server().tick_number() == 0);
    CHECK(match.server().failure() == "the save is corrupt");
}

TEST_CASE("a client whose game fails leaves with the reason, and the match goes on") {
    Match match(market_in("fair"));
    const MatchClient& ada = match.join("ada", {.settings = sheaf::KeyValues{{"fail_at", "20"}}});
    REQUIRE(match.step_until([&] { return !ada.has_connection(); }));
    CHECK(ada.client().disconnection().value().cause == DisconnectCause::fault);
    CHECK(match.has_logged("ada left: the client failed: the till is empty"));
    CHECK(match.server().state() == ServerState::running);
}

TEST_CASE("a client that fails as the match ends has failed") {
    Match match(market_in("square"));
    MatchClient& ada = match.join("ada");
    match.server().stop();
    match.step_server();
    ada.engine().fail("too late");
    ada.step();
    CHECK(ada.reason() == "the client failed: too late");
}

TEST_CASE("a replay whose game fails ends there") {
    const support::TempFolder folder;
    MatchOptions options = market_in("fair");
    options.configure_server = [&](sheaf::ServerOptions& server) { server.record_file = folder.path("replay"); };
    Match(options).step(30);

    sheaf::ReplayPlayer player({.file = folder.path("replay"),
                                .modules = options.modules,
                                .log_sink = [](sheaf::LogLevel, std::string_view) {},
                                .settings = {{"fail_at", "20"}}});
    player.tick(10s);
    CHECK(player.failure() == "the till is empty");
    CHECK(player.current_tick() == 20);
    CHECK(!player.step());
}

}  // namespace engine_failure_test
