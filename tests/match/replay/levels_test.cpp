#include "delve.hpp"
#include "recording.hpp"

namespace replay_tests::levels {

using namespace sample;

TEST_CASE("a replay has every added level, move and survivor, with each call once") {
    const auto seed = GENERATE(range<std::uint64_t>(1, 4));
    CAPTURE(seed);
    Recording recording(delving());
    RandomDelve delve(*recording.match, seed);
    for (int tick = 0; tick < 120; ++tick) {
        delve.play_tick();
        if (tick % 10 == 0) recording.keep_dump();
    }
    recording.finish();

    Viewing whole(recording.replay());
    whole.play_to();
    CHECK(pings_in(take_journal(whole.player.engine())) == delve.calls[""]);
    Viewing viewing(recording.replay());
    check_playing_and_seeking(recording, viewing);
}

/// Also what the fixture of format 2 holds.
void record_an_outing(Recording& recording) {
    Match& match = *recording.match;
    auto& hero = match.world().spawn<Traveller>();
    match.step(5);
    sheaf::Level& cave = match.world().add_level("cave", {.group = "red", .name = "den"});
    hero.move_to(cave);
    placed_in(cave, "Lever").destroy();
    match.step(40);
    hero.move_to(match.world().level());
    match.world().remove_level(cave);
    match.step(5);
    REQUIRE(match.game().travel("cave"));
    match.step(5);
    recording.finish();
}

TEST_CASE("in a replay, an actor keeps its object as it changes levels and travels") {
    Recording recording(delving());
    record_an_outing(recording);
    sheaf::ReplayOptions options = recording.replay();
    if (GENERATE(false, true)) options.file = FIXTURES "/format2.replay";
    Viewing viewing(options);
    sheaf::ReplayPlayer& player = viewing.player;

    const Ref<Traveller> hero(player.world()->find_actor<Traveller>());
    for (const auto& [tick, level] : {std::pair(10U, "den"), std::pair(48U, "yard"), std::pair(55U, "cave")}) {
        viewing.play_to(tick);
        REQUIRE(hero);
        CHECK(hero->outer()->name() == level);
        CHECK(player.world()->levels().size() == (tick == 10 ? 2U : 1U));
    }
    player.seek(44);
    CHECK(level_names(*player.world()) == Lines{"yard", "den"});
    CHECK(player.world()->find_level("den")->find_placed("Lever") == nullptr);
    CHECK(player.world()->actors<Traveller>().size() == 1);
    CHECK(viewing.warnings == Lines{});
}

TEST_CASE("a replay of a match that was loaded from a save has its levels and its game time") {
    sheaf::testing::MatchOptions chosen = delving();
    chosen.save_store = sheaf::make_memory_save_store();
    {
        Match earlier(chosen);
        placed_in(earlier.world().add_level("cave"), "Lever").destroy();
        earlier.step(300);
    }
    Recording recording(chosen);
    recording.match->step(30);
    const double time = recording.match->engine().time().count();
    REQUIRE(time > 10.5);
    recording.finish();

    Viewing viewing(recording.replay());
    check_playing_and_seeking(recording, viewing);
    CHECK_THAT(viewing.player.engine().server_time().count(), WithinAbs(time, 0.05));
    CHECK(viewing.player.world()->find_level("cave")->find_placed("Lever") == nullptr);
}

}  // namespace replay_tests::levels
