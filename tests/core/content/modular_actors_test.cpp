#include "content_rig.hpp"

#include <sheaf/core/detail/world_access.hpp>

namespace modular_actors {
using namespace content_rig;

struct Square : Rig {
    Square() : Rig(NetMode::listen_server) {
        features().activate("watching").value();
        open("square");
        events();
    }

    GameInstance& game() const { return *engine.game(); }
    World& world() const { return *game().current_world(); }
    TownMode& mode() const { return *world().find_actor<TownMode>(); }

    PlayerController& join(std::string_view name, bool is_local = false) const {
        Connection& connection = detail::GameAccess::create_connection(game(), name, is_local);
        game().logged_in.emit(connection);
        return *mode().controller_of(connection);
    }
};

TEST_CASE("a game mode gives a player a controller, a state and a pawn, and takes them back") {
    Square square;
    PlayerController& ada = square.join("ada");
    Connection& connection = *square.game().find_connection("ada");
    const auto* pawn = ada.pawn<Villager>();
    REQUIRE(pawn != nullptr);
    CHECK(square.events() == Lines{"player received", "controlled", "restarted", "has pawn", "in: ada"});
    CHECK(pawn->controller() == &ada);
    CHECK(pawn->owning_connection() == &connection);
    CHECK(connection.view_target() == pawn);
    CHECK(pawn->location.get() == Vec3(4, 2.5, 1));
    CHECK_FALSE(pawn->tick_interval().has_value());
    CHECK(square.mode().game_state()->player_states() == std::vector{pawn->player_state()});

    detail::GameAccess::log_out(square.game(), connection);
    square.tick();
    CHECK(square.events() == Lines{"out: ada"});
    CHECK(square.world().actors().size() == 4);
    CHECK(square.mode().controllers().empty());
    CHECK(square.warnings.empty());
}

TEST_CASE("a game mode may refuse a login with a reason") {
    const Square square;
    LoginRequest bandit{"bandit", ""};
    LoginRequest ada{"ada", ""};
    square.game().login_requested.emit(bandit);
    square.game().login_requested.emit(ada);
    CHECK(bandit.refusal == "no bandits");
    CHECK_FALSE(ada.refusal.has_value());
}

TEST_CASE("after travel the players are logged in again, once the level has begun play") {
    Square square;
    square.join("ada");
    square.join("bob");
    square.game().travel("square").value();
    square.events();
    square.tick();
    const Lines events = square.events();
    CHECK(events.front() == "house begins with 0");
    CHECK(events.back() == "in: bob");
    CHECK(square.world().actors<Villager>().size() == 2);
    CHECK(square.world().actors<GameState>().size() == 1);
}

TEST_CASE("a level file chooses a game mode's classes, and may place the game state") {
    Square square;
    square.engine.open_level(*square.read(R"(format = 1
actor = [{ name = "mode", class = "TownMode", pawn_class = "" }, { name = "state", class = "GameState" }])"));
    CHECK(square.join("ada").pawn() == nullptr);
    CHECK(square.mode().game_state()->name() == "state");
    CHECK(square.world().actors<GameState>().size() == 1);
}

TEST_CASE("possessing takes a pawn from its controller, and frees the previous one") {
    Square square;
    PlayerController& ada = square.join("ada");
    PlayerController& bob = square.join("bob");
    Pawn& adas = *ada.pawn();
    Pawn& bobs = *bob.pawn();
    square.events();

    ada.possess(bobs);
    CHECK(square.events() == Lines{"uncontrolled", "has no pawn", "controlled", "restarted", "has pawn"});
    CHECK(bob.pawn() == nullptr);
    CHECK(bob.owning_connection()->view_target() == &bob);
    CHECK(bob.location.get() == bobs.location.get());
    CHECK(bobs.owning_connection() == ada.owning_connection());
    CHECK(bobs.player_state() == ada.player_state());
    CHECK(adas.owner() == nullptr);
    CHECK(adas.player_state() == nullptr);

    ada.possess(bobs);
    CHECK(square.events() == Lines{"restarted"});
}

TEST_CASE("a player whose pawn is destroyed or replaced is told once") {
    Square square;
    PlayerController& ada = square.join("ada");
    const Ref<Pawn> first = ada.pawn();
    square.events();
    const Pawn* second = square.mode().restart_player(ada);
    square.tick();
    CHECK(square.events() == Lines{"controlled", "restarted", "has pawn"});
    CHECK_FALSE(first);
    CHECK(ada.pawn() == second);

    ada.pawn()->destroy();
    square.tick();
    CHECK(square.events() == Lines{"has no pawn"});
}

TEST_CASE("only a local player's controller gets the player tick") {
    Square square;
    const PlayerController& local = square.join("ada", true);
    const PlayerController& remote = square.join("bob");
    square.tick();
    square.tick();
    CHECK(local.component<ControllerWatch>()->ticked.count() == 0.5);
    CHECK(remote.component<ControllerWatch>()->ticked.count() == 0);
}

TEST_CASE("a controller component that comes late still hears of the player") {
    Square square;
    square.features().deactivate("watching").value();
    square.join("ada");
    square.features().activate("watching").value();
    CHECK(square.events() == Lines{"player received"});
}

}  // namespace modular_actors
