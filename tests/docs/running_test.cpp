#include <sheaf/testing.hpp>

#include <running.md.hpp>

#include <thread>

namespace running_test {

TEST_CASE("the manual's server loop plays a match to its end") {
    CHECK(docs::running::host_a_match({.port = 0, .ticks = 2}));
}

TEST_CASE("the manual's client loop plays a match to its end") {
    sheaf::Server server({.port = 0, .wait_clients = 1, .ticks = 2});
    const std::uint16_t port = server.port();
    const std::jthread host([&](const std::stop_token& token) {
        while (!token.stop_requested() && server.state() != sheaf::ServerState::stopped) {
            server.tick();
            server.wait_for_tick();
        }
    });
    CHECK(docs::running::play_a_match({.port = port}) == "the match ended");
}

TEST_CASE("the manual's mode asks for a hero, and its moderator expels a player") {
    const auto add_classes = [](sheaf::ModuleBuilder& module) {
        module.add<docs::running::HeroMode, docs::running::Moderator>();
    };
    sheaf::testing::Match match({.modules = {{"heroes", add_classes}}});
    match.world().spawn<docs::running::HeroMode>();
    CHECK(match.join("bob").reason().ends_with("choose --login hero=mage or hero=knight"));

    const sheaf::testing::MatchClient& ada = match.join("Ada Lovelace", {.login = {{"hero", "mage"}}});
    CHECK(match.server().execute("expel \"Ada Lovelace\" cheating").text == "expelled Ada Lovelace\n");
    REQUIRE(match.step_until([&] { return !ada.is_connected(); }));
    CHECK(ada.reason().ends_with("cheating"));
}

}  // namespace running_test
