#include "stage.hpp"

namespace entering {

using namespace sample;

TEST_CASE("the server is told when each player has entered a world") {
    sheaf::testing::MatchOptions chosen = in_the_yard();
    chosen.net_mode = sheaf::NetMode::listen_server;
    Match match(chosen);
    Lines entered;
    const auto watch = match.game().entered_world.subscribe([&](sheaf::Connection& player) {
        CHECK(player.is_in_world());
        entered.push_back(player.player_name());
    });
    const MatchClient& ada = match.join("ada");
    CHECK(entered == Lines{"ada"});

    match.game().travel(yard());
    match.step_server();
    CHECK(entered == Lines{"ada", "host"});
    CHECK_FALSE(ada.connection().is_in_world());
    converge(match);
    CHECK(entered == Lines{"ada", "host", "ada"});
}

}  // namespace entering
