#include <levels.md.hpp>

namespace docs::levels {

TEST_CASE("levels.md: the level check points at the second game mode") {
    sheaf::Engine engine(
        {.modules = {{"checks", [](sheaf::ModuleBuilder& module) { module.add<NeedsOneMode>(); }}}, .is_editor = true});
    const sheaf::LevelReport report =
        sheaf::LevelCheck::run_all(engine, {.actors = {{"a", "GameMode"}, {"b", "GameMode"}}});
    REQUIRE(report.findings.size() == 1);
    CHECK(report.findings[0].actor == "b");
    CHECK(report.findings[0].is_error);
}

}  // namespace docs::levels
