#include <managers.md.hpp>

namespace docs::managers {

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
