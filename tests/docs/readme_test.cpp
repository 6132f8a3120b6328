#include <catch.hpp>
#include <sheaf/testing.hpp>

#include <README.md.hpp>

namespace docs::readme {

TEST_CASE("The README's score reaches a client") {
    sheaf::testing::Match match({.modules = {match_module()}});
    const auto& ada = match.join("ada");
    const auto& manager = match.world().spawn<MatchManager>();
    match.step(30);

    REQUIRE(ada.find(manager) != nullptr);
    CHECK(ada.find(manager)->subsystem<ScoreSubsystem>()->total == 10);
    CHECK(ada.has_logged("the score is 10"));
}

}  // namespace docs::readme
