#include "arena_match.hpp"
#include "player/arena_controller.hpp"

#include <limits>

namespace arena_tests::rules {
using namespace arena;

struct QuietDuel : Duel {
    QuietDuel() : Duel(false) { settle_paused(); }

    ArenaController& adas_controller() const { return *ada.world().find_actor<ArenaController>(); }
    ArenaPawn& pawn(const std::string& player_name) const { return *pawn_of(world(), player_name); }
};

TEST_CASE("input that is too fast or not a number is refused") {
    QuietDuel match;
    constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
    const sheaf::Vec3 start = match.pawn("ada").location;
    ArenaPawn& own = *match.ada.find(match.pawn("ada"));
    for (const Steering& steering : {Steering{{9, 0}}, Steering{{not_a_number, 0}}, Steering{{1, 0}, not_a_number}}) {
        const std::uint64_t refused = match.ada.connection().stats().refused_calls;
        own.set_input(steering);
        match.step(6);
        CHECK(match.pawn("ada").location == start);
        CHECK(match.ada.connection().stats().refused_calls >= refused + 5);
    }

    own.set_input(Steering{{1, 0}});
    match.step(10);
    CHECK(match.pawn("ada").location->x > start.x);
}

TEST_CASE("a shot hits a running pawn where the shooter saw it, and not if the server may not rewind") {
    MatchOptions options = arena_options();
    options.link = {.delay = 75ms};
    Duel match(false, options);
    const bool rewinds = GENERATE(true, false);
    if (!rewinds) match.engine().smoothing().set_max_rewind(0s);
    ArenaPawn& target = *pawn_of(match.world(), "bob");
    pawn_of(match.world(), "ada")->location.teleport({0, 20, 0});
    target.location.teleport({2, 0, 0});
    match.step(90);

    match.bob.find(target)->set_input(Steering{{0, 1}});
    REQUIRE(match.step_until([&] { return match.ada.find(target)->location.smoothed().y > 19; }, 120));
    ArenaPawn& own = *pawn_of(match.ada.world(), "ada");
    own.set_input(Steering{.yaw = 0, .firing = true});
    match.step(2);
    own.set_input(Steering{});
    match.step(30);
    CHECK((target.health < ArenaPawn::full_health) == rewinds);
}

TEST_CASE("a door opens only for a pawn within reach, and swings shut") {
    QuietDuel match;
    Door& door = *match.world().find_actor<Door>();
    Door& seen = *match.ada.find(door);
    match.adas_controller().call<&ArenaController::open_door>(seen);
    match.step(5);
    CHECK_FALSE(seen.is_open);

    match.pawn("ada").location = door.location;
    match.adas_controller().call<&ArenaController::open_door>(seen);
    CHECK(match.step_until([&] { return *seen.is_open; }, 5));
    CHECK(match.step_until([&] { return !seen.is_open; }, 100));
}

TEST_CASE("only its owner sees a pawn's inventory") {
    QuietDuel match;
    match.pawn("ada").collect("secret plans");
    check_dumps_equal(match);
    CHECK(match.ada.find(match.pawn("ada"))->inventory.get() == std::vector<std::string>{"secret plans"});
    CHECK(match.bob.find(match.pawn("ada"))->inventory.empty());
}

TEST_CASE("hits score, a medkit heals, and a knocked-out player gets a new pawn") {
    QuietDuel match;
    auto* shooter = match.pawn("bob").player_state<ArenaPlayerState>();
    const sheaf::Ref<ArenaPawn> victim = match.pawn("ada");
    victim->collect("medkit");
    victim->take_damage(60, shooter);
    CHECK(victim->health == 90);
    CHECK(victim->inventory.empty());
    victim->take_damage(90, shooter);
    CHECK(shooter->score == 6);
    CHECK(total_score(match.world()) == 6);

    match.step();
    CHECK_FALSE(victim);
    REQUIRE(match.step_until([&] { return pawn_of(match.bob.world(), "ada") != nullptr; }, 60));
    CHECK(match.pawn("ada").health == ArenaPawn::full_health);
}

}  // namespace arena_tests::rules
