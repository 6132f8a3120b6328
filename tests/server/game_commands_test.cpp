#include "market_match.hpp"

namespace game_commands_test {

using namespace market;

TEST_CASE("a game's command runs from execute and from the schedule, and its changes replicate") {
    MatchOptions options = market_in("square");
    options.settings = {{"season", "late autumn"}};
    options.configure_server = [](sheaf::ServerOptions& server) { server.commands = {{1, "setting season"}}; };
    Match match(options);
    const MatchClient& ada = match.join("ada");
    CHECK(answer(match, " offer \t axe\r").empty());
    match.settle();
    CHECK(stall_of(ada).offer.get().name() == "axe");
    CHECK(match.has_logged("answer: season is late autumn\n"));
    CHECK(ada.engine().setting("season") == "late autumn");
    CHECK(!match.join("bob", {.settings = sheaf::KeyValues{}}).engine().setting("season"));
}

TEST_CASE("help lists the game's commands after the console's own") {
    const Match match(market_in("square"));
    CHECK_THAT(answer(match, "help"),
               ContainsSubstring("this list\noffer ROW                Puts an item on the stall\n") &&
                   ContainsSubstring("\nruin TEXT\n") && ContainsSubstring("\nstumble\n") &&
                   ContainsSubstring("feature unload NAME") && ContainsSubstring("profile [on|off|reset]"));
}

TEST_CASE("a game's answer is whole lines that cannot steer the terminal") {
    Match match(market_in("square"));
    match.join("Ada Lovelace", {.login = {{"hero", "\x1b[2J"}, {"skin", "red"}}});
    CHECK(answer(match, "papers \"Ada Lovelace\"") == "hero is \\x1b[2J\nskin is red\n");
}

TEST_CASE("a mistaken game command names its cause, and the match goes on") {
    Match match(market_in("square"));
    CHECK(answer(match, "offer") == "error: an argument is missing; usage: offer ROW\n");
    CHECK_THAT(answer(match, "offer axes"), ContainsSubstring("no row named \"axes\""));
    CHECK_THAT(answer(match, "offer axe 3"), ContainsSubstring("an argument too many"));
    CHECK_THAT(answer(match, "papers \"ada"), ContainsSubstring("a quote is not closed"));
    CHECK_THAT(answer(match, "papers ada"), ContainsSubstring("no player is named \"ada\""));
    CHECK_THAT(answer(match, "nowhere.offer axe"), ContainsSubstring("no object has the path"));
    CHECK(answer(match, "setting season") == "error: season is not set\n");
    CHECK(answer(match, "ofer axe") == "error: unknown command \"ofer axe\"; did you mean offer?\n");
    CHECK(answer(match, "stumble") == "error: stumble threw: a loose cobble\n");
    CHECK_THROWS_WITH(match.step(), ContainsSubstring("a loose cobble"));
    match.step();
    CHECK(match.server().state() == ServerState::running);
    CHECK(!stall_of(match).offer.get());
}

TEST_CASE("a game's command cannot change a match that is over") {
    const Match match(market_in("square"));
    answer(match, "quit");
    CHECK(answer(match, "offer axe") == "error: the match is over\n");
    CHECK(answer(match, "stall.offer axe") == "error: the match is over\n");
    CHECK_THAT(answer(match, "status"), ContainsSubstring("finishing"));
    CHECK(!stall_of(match).offer.get());
}

TEST_CASE("the console loads and unloads a feature", "[modules]") {
    Match match(market_in("square"));
    const MatchClient& ada = match.join("ada");
    const auto& features = *match.game().subsystem<sheaf::FeatureManager>();
    CHECK(answer(match, "feature load winter") == "feature winter is loaded\n");
    match.settle();
    CHECK(features.state("winter") == sheaf::FeatureState::loaded);
    CHECK(ada.engine().find_package("market_winter") != nullptr);

    answer(match, "feature activate winter");
    CHECK_THAT(answer(match, "feature unload winter"), ContainsSubstring("it is active"));
    answer(match, "feature deactivate winter");
    CHECK(answer(match, "feature unload winter") == "feature winter is unloaded\n");
    match.settle();
    CHECK(match.engine().find_package("market_winter") == nullptr);
    CHECK(ada.is_connected());
    CHECK_THAT(answer(match, "feature load spring"), ContainsSubstring("error: ") && ContainsSubstring("spring"));
    CHECK_THAT(answer(match, "feature unload spring"), ContainsSubstring("error: ") && ContainsSubstring("spring"));
}

}  // namespace game_commands_test
