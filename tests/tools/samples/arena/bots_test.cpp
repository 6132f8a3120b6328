#include "arena_match.hpp"
#include "props/door.hpp"
#include "props/projectile.hpp"

namespace arena_tests::bots {
using namespace arena;

TEST_CASE("bots meet, shoot, score and collect within 150 ticks") {
    Duel match(true, arena_options(GENERATE(range(0U, 5U))));
    bool saw_projectile = false;
    bool saw_item = false;
    while (match.server().tick_number() < 150) {
        match.step();
        saw_projectile |= match.bob.world().find_actor<Projectile>() != nullptr;
        if (const ArenaPawn* pawn = pawn_of(match.ada.world(), "ada")) saw_item |= !pawn->inventory.empty();
    }
    CHECK(saw_projectile);
    CHECK(saw_item);
    check_dumps_equal(match);
    CHECK(total_score(match.ada.world()) > 0);
}

TEST_CASE("bots open doors, take gems, lose sight of one another and meet again") {
    Duel match(true, arena_options(GENERATE(range(0U, 5U))));
    const auto sees_bob = [&] { return pawn_of(match.ada.world(), "bob") != nullptr; };
    const auto has_gem = [&] {
        const ArenaPawn* pawn = pawn_of(match.ada.world(), "ada");
        return pawn != nullptr && std::ranges::count(pawn->inventory, "gem") > 0;
    };
    REQUIRE(match.step_until(has_gem, 300));
    CHECK(std::ranges::any_of(match.bob.world().actors<Door>(), [](const Door* door) { return *door->is_open; }));
    CHECK(pawn_of(match.world(), "bob") != nullptr);
    CHECK_FALSE(sees_bob());
    CHECK(match.step_until(sees_bob, 300));
}

TEST_CASE("dumps stay equal under loss and reordering, with a late joiner and a leaver") {
    MatchOptions options = arena_options(GENERATE(range(0U, 4U)));
    options.link = {.loss = 0.2, .duplicate = 0.05, .delay = 50ms, .jitter = 40ms};
    Duel match(true, options);
    match.step(100);
    check_dumps_equal(match);
    const MatchClient& late = match.join("cy", {.is_bot = true});
    for (int part = 0; part < 4; ++part) {
        match.step(70);
        check_dumps_equal(match);
    }
    match.bob.leave();
    REQUIRE(match.step_until([&] { return !match.bob.has_connection(); }));
    check_dumps_equal(match);
    CHECK(total_score(late.world()) > 0);
    CHECK(late.world().actors<ArenaPlayerState>().size() == 2);
}

TEST_CASE("the seed decides the match") {
    const auto outcome = [](std::uint64_t seed) {
        Duel match(true, arena_options(seed));
        match.step(200);
        return match.server().dump_state();
    };
    const std::string first = outcome(3);
    CHECK(outcome(3) == first);
    CHECK(outcome(4) != first);
}

TEST_CASE("the same game plays on a listen server") {
    MatchOptions options = arena_options();
    options.net_mode = sheaf::NetMode::listen_server;
    options.configure_server = [](sheaf::ServerOptions& server) { server.is_bot = true; };
    Match match(options);
    const MatchClient& guest = match.join("guest", {.is_bot = true});
    match.step(150);
    check_dumps_equal(match);
    const std::vector<ArenaPlayerState*> players = guest.world().actors<ArenaPlayerState>();
    REQUIRE(players.size() == 2);
    for (const ArenaPlayerState* player : players) CHECK(player->score > 0);
}

TEST_CASE("the same game plays standalone") {
    MatchOptions options = arena_options();
    options.net_mode = sheaf::NetMode::standalone;
    options.configure_server = [](sheaf::ServerOptions& server) { server.is_bot = true; };
    Match match(options);
    const ArenaPawn& pawn = *pawn_of(match.world(), "host");
    CHECK(match.step_until([&] { return std::ranges::count(pawn.inventory, "gem") > 0; }, 300));
    CHECK(match.has_logged("round 1 begins"));
}

}  // namespace arena_tests::bots
