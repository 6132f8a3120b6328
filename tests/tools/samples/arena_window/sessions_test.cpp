#include "game/replay_session.hpp"
#include "match/score_subsystem.hpp"
#include "seat.hpp"

#include <temp_folder.hpp>

namespace play_tests::sessions {

std::ptrdiff_t shots_in(const Picture& picture) {
    return std::ranges::count_if(picture, [](const auto& shape) {
        const auto* disc = std::get_if<Disc>(&shape);
        return disc != nullptr && disc->colour == colours::gold && disc->hole_radius == 0;
    });
}

TEST_CASE("a player walks at once, picks up, shoots, and sees the score") {
    Seat seat;
    seat.frame();
    const float start = seat.own_pawn().location.smoothed().x;
    seat.frame({.walk = {1, 0}});
    CHECK(seat.own_pawn().location.smoothed().x > start);
    REQUIRE(seat.play_until({.walk = {1, 0}}, [&] { return seat.own_pawn().location.predicted().x > 2; }));
    CHECK_THAT(words_in(seat.picture), ContainsSubstring("medkits 1"));

    const Controls aiming{.pointer = {picture_size.x, picture_size.y / 2}};
    seat.frame({.pointer = aiming.pointer, .commands = {Command::fire}});
    CHECK(shots_in(seat.frame(aiming)) == 1);
    const ScoreSubsystem& score = *MatchManager::of(seat.you.world())->subsystem<ScoreSubsystem>();
    REQUIRE(seat.play_until(aiming, [&] { return score.total > 0; }));
    CHECK_THAT(words_in(seat.picture), ContainsSubstring("total " + std::to_string(score.total)));
}

TEST_CASE("a player opens the door that they stand at, and comes back after a knockout") {
    Seat seat;
    const Door& door = *seat.match.world().find_actor<Door>();
    seat.server_pawn().location.teleport(door.location);
    REQUIRE(seat.play_until({}, [&] { return seat.own_pawn().location == door.location; }));
    seat.frame({.commands = {Command::open_door}});
    CHECK(seat.play_until({}, [&] { return *door.is_open; }));

    seat.server_pawn().take_damage(ArenaPawn::full_health, nullptr);
    const auto shows = [&](const char* words) { return words_in(seat.picture).find(words) != std::string::npos; };
    CHECK(seat.play_until({.is_trigger_held = true}, [&] { return shows("Back in a moment"); }));
    CHECK(seat.play_until({.is_trigger_held = true}, [&] { return shows("health 100"); }));
}

TEST_CASE("the overlay shows the link and the live Manager graph, and its switches work") {
    Seat seat;
    const MatchManager& manager = *MatchManager::of(seat.match.world());
    const std::string guid = std::to_string(manager.subsystem<ScoreSubsystem>()->net_guid().value);
    CHECK_THAT(words_in(seat.frame()), ContainsSubstring(" ScoreSubsystem|#" + guid + "|") &&
                                           ContainsSubstring("round trip|233 ms|loss|0.0%") &&
                                           !ContainsSubstring("BonusSubsystem"));
    CHECK(seat.play_until({}, [&] { return words_in(seat.picture).find("BonusSubsystem") != std::string::npos; }));

    seat.frame({.commands = {Command::toggle_prediction, Command::toggle_interpolation}});
    CHECK_THAT(words_in(seat.picture), ContainsSubstring("prediction (P)|OFF|interpolation (I)|OFF"));
    const sheaf::Vec3 start = seat.own_pawn().location.smoothed();
    seat.frame({.walk = {0, 1}});
    CHECK(seat.own_pawn().location.smoothed() == start);
    CHECK_THAT(words_in(seat.frame({.commands = {Command::toggle_overlay}})), !ContainsSubstring("ScoreSubsystem"));
}

TEST_CASE("a replay plays, pauses, changes speed and seeks") {
    const support::TempFolder folder;
    Seat(folder.path("match")).match.step(200);
    sheaf::ReplayPlayer player({.file = folder.path("match"),
                                .modules = {arena_module()},
                                .log_sink = [](sheaf::LogLevel, std::string_view) {}});
    ReplaySession session(player);
    const auto ticks_played = [&](std::vector<Command> commands) {
        const auto before = static_cast<int>(player.current_tick());
        session.frame({.commands = std::move(commands)}, frame_time);
        return static_cast<int>(player.current_tick()) - before;
    };
    CHECK(ticks_played({}) == 1);
    CHECK(ticks_played({Command::faster}) == 2);
    CHECK(ticks_played({Command::toggle_pause}) == 0);
    CHECK(ticks_played({Command::seek_ahead}) == 150);
    CHECK_THAT(words_in(session.frame({}, frame_time)), ContainsSubstring("bob|") && ContainsSubstring("Paused"));
    CHECK(ticks_played({Command::seek_back}) == -150);
    CHECK(ticks_played({Command::toggle_pause, Command::slower}) == 1);
    CHECK_FALSE(session.is_over());
}

}  // namespace play_tests::sessions
