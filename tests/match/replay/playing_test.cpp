#include "farm.hpp"

#include <limits>

namespace replay_tests::playing {

using sheaf::Seconds;

TEST_CASE("a replay holds what the server held at every tick, played to or sought") {
    const farm::Season season;
    Viewing viewing(season.replay());
    CHECK(viewing.player.first_tick() == 1);
    CHECK(viewing.player.last_tick() == 60);
    CHECK_THAT(viewing.player.length().count(), WithinAbs(59.0 / 30, 1e-9));
    check_playing_and_seeking(season, viewing);
}

TEST_CASE("notifications and multicasts run once, in a client's order, even in the tick of a travel") {
    const farm::Season season;
    Viewing viewing(season.replay());
    viewing.play_to();
    CHECK(viewing.player.engine().subsystem<farm::Diary>()->lines ==
          Lines{"eggs from 4 to 5", "hello to red", "flap 2", "goodbye to red"});
    CHECK(viewing.player.game().has_first_view());
}

TEST_CASE("every beginning has its end across seeks") {
    const farm::Season season;
    Viewing viewing(season.replay());
    const farm::Diary& diary = *viewing.player.engine().subsystem<farm::Diary>();
    for (const int tick : {30, 2, 59, 39, 1, 60, 40, 20}) {
        CAPTURE(tick);
        viewing.player.seek(tick);
        // The ledger, and in the yard the hen.
        CHECK(diary.lives == (tick < 40 ? 2 : 1));
    }
}

TEST_CASE("a far seek starts from a checkpoint, which remembers what was destroyed") {
    const farm::Season season;
    Viewing viewing(season.replay());
    viewing.player.seek(59);
    viewing.player.seek(38);
    CHECK(viewing.player.engine().subsystem<farm::Diary>()->lines == Lines{});
    const sheaf::Level& level = viewing.player.world()->level();
    CHECK(level.find_placed("old") == nullptr);
    CHECK(level.find_placed("red")->components().empty());

    viewing.player.seek(0);
    CHECK(viewing.player.current_tick() == 1);
    CHECK(viewing.player.world()->level().find_placed("old") != nullptr);
    viewing.player.seek(1000);
    CHECK(viewing.player.current_tick() == 60);
}

TEST_CASE("the speed scales real time") {
    const farm::Season season;
    Viewing viewing(season.replay());
    sheaf::ReplayPlayer& player = viewing.player;
    const auto ticks_played = [&](double speed, int frames) {
        const std::uint64_t before = player.current_tick();
        player.set_speed(speed);
        for (int frame = 0; frame < frames; ++frame) player.tick(Seconds(1.0 / 30));
        return player.current_tick() - before;
    };
    CHECK(ticks_played(1, 5) == 5);
    CHECK(ticks_played(0, 5) == 0);
    CHECK(ticks_played(0.25, 8) == 2);
    CHECK(ticks_played(4, 3) == 12);
    CHECK(ticks_played(std::numeric_limits<double>::infinity(), 1) == 40);
    CHECK_FALSE(player.step());
    CHECK_THROWS_AS(player.set_speed(-1), std::invalid_argument);
}

TEST_CASE("a seek from a callback is a mistake") {
    const farm::Season season;
    Viewing viewing(season.replay());
    bool was_seeking = false;
    const auto subscription = viewing.player.game().world_opened.subscribe([&](sheaf::World& /*world*/) {
        was_seeking = viewing.player.is_seeking();
        viewing.player.seek(1);
    });
    viewing.player.seek(50);
    CHECK(was_seeking);
    CHECK(viewing.player.engine().exception_count() > 0);
    CHECK(viewing.player.current_tick() == 50);
    CHECK_FALSE(viewing.player.failure());
}

TEST_CASE("a tick in which nothing changes costs only a frame's head") {
    Recording recording({.modules = {farm::farm_module()}});
    for (int count = 0; count < 1000; ++count) recording.match->world().spawn<farm::Hen>();
    recording.match->step();
    const std::size_t before = recording.folder.read("match.replay").size();
    recording.match->step(100);
    CHECK(recording.folder.read("match.replay").size() - before == std::size_t{100} * 17);
}

TEST_CASE("a container is saved as its edits, however many there are") {
    Recording recording({.modules = {farm::farm_module()}});
    auto& chicks = recording.match->world().spawn<farm::Hen>().chicks;
    const auto bytes_of_a_step = [&] {
        const std::size_t before = recording.folder.read("match.replay").size();
        recording.match->step();
        recording.keep_dump();
        return recording.folder.read("match.replay").size() - before;
    };
    for (int count = 0; count < 1000; ++count) chicks.push_back(std::to_string(count));
    CHECK(bytes_of_a_step() > 5000);
    chicks.insert(500, "new");
    chicks.erase(3);
    CHECK(bytes_of_a_step() < 60);
    // More than the authority keeps a history of.
    chicks.erase_if([](const std::string& name) { return name.size() == 3; });
    bytes_of_a_step();
    recording.finish();

    Viewing viewing(recording.replay());
    check_playing_and_seeking(recording, viewing);
}

TEST_CASE("the fixture of format 1 plays") {
    Viewing viewing(farm::replay_of(FIXTURES "/format1.replay"));
    sheaf::ReplayPlayer& player = viewing.player;
    viewing.play_to();
    CHECK(player.engine().subsystem<farm::Diary>()->lines ==
          Lines{"eggs from 4 to 5", "hello to red", "flap 2", "goodbye to red"});
    CHECK(player.game().subsystem<farm::Ledger>()->days == 60U);
    CHECK(player.world()->level().name() == "meadow");
    CHECK(player.world()->find_actor<farm::Barn>()->hay == 99);

    player.seek(32);
    const farm::Hen& hen = *player.world()->find_actor<farm::Hen>();
    CHECK(hen.eggs == 32);
    CHECK(hen.hunger == 8.0F);
    CHECK(*hen.secret == "lays at dawn");
    CHECK(hen.pedigree->breed == "silkie");
    CHECK(hen.pedigree->weight == 1.25);
    CHECK(hen.pedigree->prizes == std::vector<std::int16_t>{-3, 300});
    CHECK(Lines(hen.chicks.begin(), hen.chicks.end()) == Lines{"chick 10", "chick 20", "chick 30"});
    CHECK(*hen.component<farm::Bell>()->rings);
    const std::vector<farm::Barn*> barns = player.world()->actors<farm::Barn>();
    REQUIRE(barns.size() == 1);
    CHECK(barns[0]->stock.at("corn") == 25);
    CHECK(barns[0]->components().empty());

    player.seek(2);
    CHECK(player.world()->find_actor<farm::Hen>()->home.get().get() == player.world()->level().find_placed("old"));
    CHECK(viewing.warnings == Lines{});
}

}  // namespace replay_tests::playing
