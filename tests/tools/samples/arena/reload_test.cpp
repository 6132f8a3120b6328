#include "arena_match.hpp"
#include "lifetimes/tournament_subsystem.hpp"
#include "player/arena_controller.hpp"
#include "player/bot.hpp"
#include "props/pickup.hpp"
#include "props/projectile.hpp"

namespace arena_tests::reload {
using namespace arena;

void reload_in_place(Match& match) {
    const std::string graph = match.server().tree();
    match.reload(arena_module()).value();
    CHECK(match.server().tree() == graph);
}

TEST_CASE("bots fight on after a reload of the arena, with nothing doubled") {
    MatchOptions options = arena_options();
    options.strict = true;
    options.net_mode = sheaf::NetMode::listen_server;
    options.configure_server = [](sheaf::ServerOptions& server) { server.is_bot = true; };
    Duel match(true, options);
    REQUIRE(match.server().execute("feature activate shields").ok);
    REQUIRE(match.step_until([&] { return total_score(match.world()) > 0; }, 300));
    const int score = total_score(match.world());

    reload_in_place(match);
    CHECK(total_score(match.world()) == score);
    CHECK(match.game().subsystem<TournamentSubsystem>()->levels_played == 1);
    CHECK(match.step_until([&] { return total_score(match.world()) > score; }, 100));
    check_dumps_equal(match);
    CHECK(match.ada.world().find_actor<ArenaController>()->components<Bot>().size() == 1);
}

TEST_CASE("what the arena's timers were about to do still happens after a reload") {
    Duel match(false);
    const auto door = [&]() -> Door& { return *match.world().find_actor<Door>(); };
    const auto pickup = [&]() -> Pickup& { return *match.world().find_actor<Pickup>(); };
    door().open();
    ArenaPawn& victim = *pawn_of(match.world(), "ada");
    victim.location = pickup().location;
    REQUIRE(match.step_until([&] { return !pickup().available; }, 10));
    victim.take_damage(1000, nullptr);
    match.step();

    reload_in_place(match);
    CHECK(match.step_until([&] { return pawn_of(match.world(), "ada") != nullptr; }, 40));
    CHECK(match.step_until([&] { return !door().is_open; }, 100));
    CHECK(match.step_until([&] { return *pickup().available; }, 400));
}

TEST_CASE("a shot that is in flight at a reload still scores for its shooter") {
    Duel match(false);
    ArenaPawn& shooter = *pawn_of(match.world(), "ada");
    shooter.location.teleport({0, 20, 0});
    shooter.rotation.teleport({});
    pawn_of(match.world(), "bob")->location.teleport({10, 20, 0});
    match.step(15);
    match.world().spawn<Projectile>(&shooter, [&](Projectile& shot) { shot.launch_from(shooter); });
    match.step(3);
    const sheaf::Vec3 position = match.world().find_actor<Projectile>()->position();

    reload_in_place(match);
    CHECK(match.world().find_actor<Projectile>()->position() == position);
    match.step(15);
    CHECK(pawn_of(match.world(), "ada")->health == ArenaPawn::full_health);
    CHECK(pawn_of(match.world(), "ada")->player_state<ArenaPlayerState>()->score > 0);
}

}  // namespace arena_tests::reload
