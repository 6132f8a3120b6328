#include "arena_match.hpp"
#include "match/referee_subsystem.hpp"
#include "match/scoreboard.hpp"
#include "match/weather.hpp"

namespace arena_tests::managers {
using namespace arena;

TEST_CASE("with nobody there, every Manager fills and the bonus comes and goes within 150 ticks") {
    Match match(arena_options());
    const sheaf::World& world = match.world();
    CHECK(match_subsystem<ScoreSubsystem>(world) != nullptr);
    CHECK(match_subsystem<RoundSubsystem>(world) != nullptr);
    CHECK(match_subsystem<RefereeSubsystem>(world) != nullptr);
    CHECK(world.find_actor<Weather>()->subsystem<WindSubsystem>() != nullptr);
    CHECK(world.find_actor<Scoreboard>()->components<TeamManager>().size() == 2);

    CHECK(match.step_until([&] { return match_subsystem<BonusSubsystem>(world) != nullptr; }));
    CHECK(match.step_until([&] { return match_subsystem<BonusSubsystem>(world) == nullptr; }));
    CHECK(match.server().tick_number() < 150);
}

TEST_CASE("a client has the replicated subsystems, each under its own Manager, and not the referee") {
    Duel match(false);
    match.world().find_actor<Scoreboard>()->score_of("blue")->points = 7;
    match.step(30);
    check_dumps_equal(match);

    const sheaf::World& world = match.ada.world();
    CHECK(match_subsystem<RoundSubsystem>(world)->number == 1);
    CHECK(match_subsystem<RefereeSubsystem>(world) == nullptr);
    CHECK(*world.find_actor<Weather>()->subsystem<WindSubsystem>()->velocity != sheaf::Vec2(0));
    const Scoreboard& board = *world.find_actor<Scoreboard>();
    CHECK(board.score_of("red")->team == "red");
    CHECK(board.score_of("red")->points == 0);
    CHECK(board.score_of("blue")->team == "blue");
    CHECK(board.score_of("blue")->points == 7);

    CHECK(match.step_until([&] { return match_subsystem<BonusSubsystem>(world) != nullptr; }));
    CHECK(match.step_until([&] { return match_subsystem<BonusSubsystem>(world) == nullptr; }));
}

TEST_CASE("the trace shows the match's Manager created in its actor, and the score in that Manager") {
    MatchOptions options = arena_options();
    options.trace = true;
    Duel match(false, options);
    match.settle_paused();
    const auto block_that_creates = [&](const std::string& class_name) {
        for (std::string record : match.ada.trace()) {
            std::erase(record, ' ');
            const std::size_t start = record.find(R"("class":")" + class_name + R"(","created":true)");
            if (start != std::string::npos) return record.substr(start, record.find('}', start) - start);
        }
        return std::string();
    };
    const std::string manager = std::to_string(MatchManager::of(match.world())->net_guid().value);
    CHECK_THAT(block_that_creates("MatchManager"), ContainsSubstring(R"("actor_is_outer":true)"));
    CHECK_THAT(block_that_creates("ScoreSubsystem"), ContainsSubstring(R"("actor_is_outer":false,"outer":)" + manager));
}

TEST_CASE("a round is announced to those who are there, and a late joiner reads its number") {
    Duel match(false);
    match.step(60);
    const MatchClient& late = match.join("cy");
    match.settle_paused();
    CHECK(match.ada.has_logged("round 1 begins"));
    CHECK_FALSE(late.has_logged("round 1 begins"));
    CHECK(match_subsystem<RoundSubsystem>(late.world())->number == 1);
}

}  // namespace arena_tests::managers
