#include "market_match.hpp"

namespace login_options_test {

using namespace market;

const sheaf::KeyValues mage{{"hero", "mage"}, {"motto", std::string("a\0b=\xff", 5)}, {"title", ""}};

TEST_CASE("login options reach the login hook and the connection, and survive a resume") {
    Match match(market_in("square"));
    MatchClient& ada = match.join("ada", {.login = mage});
    CHECK(ada.connection().login_options() == mage);
    CHECK(match.join("bob").connection().login_options().empty());
    CHECK(match.join("cy", {.login = {{"banned", "haggling"}}}).reason() == "refused: banned for haggling");

    ada.cut();
    REQUIRE(match.step_until([&] { return ada.connection().is_away() && ada.game().is_reconnecting(); }));
    ada.restore();
    match.settle();
    CHECK(match.server().stats().reconnections == 1);
    CHECK(ada.connection().login_options() == mage);
}

TEST_CASE("a local player has login options too") {
    MatchOptions options = market_in("square");
    options.net_mode = GENERATE(sheaf::NetMode::listen_server, sheaf::NetMode::standalone);
    options.login = mage;
    CHECK(Match(options).game().find_connection("host")->login_options() == mage);
    options.login = {{"banned", "life"}};
    CHECK_THROWS_WITH(Match(options), ContainsSubstring("banned for life"));
}

TEST_CASE("login options at their limits get through") {
    sheaf::KeyValues most;
    const std::size_t entry_bytes = sheaf::max_key_value_bytes / sheaf::max_key_values;
    for (std::size_t i = 0; i < sheaf::max_key_values; ++i) most[std::to_string(100 + i)].assign(entry_bytes - 3, 'x');
    Match match(market_in("square"));
    CHECK(match.join("ada", {.login = most}).connection().login_options() == most);
}

TEST_CASE("login options and settings past their limits are refused at the start") {
    const sheaf::KeyValues large{{"story", std::string(sheaf::max_value_bytes + 1, 'x')}};
    Match match(market_in("square"));
    CHECK_THROWS_WITH(match.join("ada", {.login = large}), ContainsSubstring("login option \"story\" has 1025 bytes"));
    CHECK_THROWS_WITH(match.join("ada", {.settings = large}), ContainsSubstring("setting \"story\" has 1025 bytes"));
    CHECK(match.join("ada").is_connected());

    MatchOptions options = market_in("square");
    (GENERATE(true, false) ? options.login : options.settings) = large;
    CHECK_THROWS_AS(Match(options), std::invalid_argument);
}

}  // namespace login_options_test
