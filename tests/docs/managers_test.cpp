#include <sheaf/testing.hpp>

#include <managers.md.hpp>

namespace docs::managers {

TEST_CASE("managers.md: the score and overtime reach a client, and the server-only subsystem does not") {
    sheaf::testing::Match match({.modules = {match_module(), overtime_module()}});
    const sheaf::testing::MatchClient& ada = match.join("ada");
    CHECK(score_in(ada.world()) == 0);
    MatchManager& manager = *match.world().spawn<Scoreboard>().match;
    play_overtime(manager);
    match.step(60);
    match.settle_paused();
    CHECK(score_in(ada.world()) == 2);
    CHECK(ada.has_logged("scored 1"));

    const MatchManager& copy = *ada.find(manager);
    CHECK(copy.subsystem<SurvivalSubsystem>() == nullptr);
    CHECK(copy.subsystem<OvertimeSubsystem>() != nullptr);
    CHECK(match.step_until([&] { return copy.subsystem<OvertimeSubsystem>() == nullptr; }, 900));
}

TEST_CASE("managers.md: a Manager can name its members or be driven by hand") {
    sheaf::Engine engine({.modules = {match_module()}});
    engine.load_module({"more", [](sheaf::ModuleBuilder& module) { module.add<PracticeManager, ReplayManager>(); }});
    auto& actor = engine.open_level({}).spawn<sheaf::Actor>();
    CHECK(actor.add_component<PracticeManager>().subsystems().size() == 1);

    auto& replay = actor.add_component<ReplayManager>();
    CHECK(replay.subsystems().empty());
    replay.restart();
    engine.tick(1s);
    CHECK(replay.subsystem<ScoreSubsystem>()->total == 0);
    replay.advance();
    CHECK(replay.subsystem<ScoreSubsystem>()->total == 1);
    replay.restart();
    CHECK(replay.subsystem<ScoreSubsystem>()->total == 0);
}

}  // namespace docs::managers
