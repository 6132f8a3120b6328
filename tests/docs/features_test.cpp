#include <sheaf/core/detail/world_access.hpp>

#include <features.md.hpp>

namespace docs::features {

TEST_CASE("features.md: the mode lines up eight tanks and refuses a ninth player") {
    sheaf::Engine engine(
        {.modules = {{"tanks", [](sheaf::ModuleBuilder& module) { module.add<Remind, Tank, TankMode>(); }}}});
    const sheaf::World& world = engine.open_level({.actors = {{"mode", "TankMode"}}});
    sheaf::GameInstance& game = *engine.game();
    for (int player = 1; player <= 9; ++player) {
        sheaf::LoginRequest request{std::to_string(player), ""};
        game.login_requested.emit(request);
        if (request.refusal) continue;
        game.logged_in.emit(sheaf::detail::GameAccess::create_connection(game, request.player_name, false));
    }
    REQUIRE(world.actors<Tank>().size() == 8);
    CHECK(world.actors<Tank>().back()->location->x == 80);
}

}  // namespace docs::features
