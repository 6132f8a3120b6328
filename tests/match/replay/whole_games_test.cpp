#include "module.hpp"
#include "promises/random_game.hpp"
#include "recording.hpp"

#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/readers/dump_reader.hpp>

namespace replay_tests::whole_games {

TEST_CASE("a replay of the arena equals the server through bots, shields and travel") {
    Recording recording({.modules = {arena_module()}, .seed = 1});
    sheaf::testing::Match& match = *recording.match;
    match.join("ada", {.is_bot = true});
    match.join("bob", {.is_bot = true});
    for (const char* command :
         {"feature activate shields", "travel rooftop", "feature deactivate shields", "feature activate shields"}) {
        for (int count = 0; count < 4; ++count) {
            match.step(13);
            recording.keep_dump();
        }
        REQUIRE(match.server().execute(command).ok);
    }
    match.step(20);
    match.settle_paused();
    recording.finish();

    Viewing viewing(recording.replay());
    check_playing_and_seeking(recording, viewing);
    viewing.play_to();
    CHECK(viewing.player.game().subsystem<sheaf::FeatureManager>()->active_features() == Lines{"shields"});
    CHECK_THAT(viewing.player.dump_state(), ContainsSubstring("Shield") && ContainsSubstring("rooftop"));
}

TEST_CASE("a replay follows a module that is loaded, unloaded and loaded again", "[modules]") {
    Recording recording({.modules = {sheaf::load_module_file(DUEL_MODULE).value()}, .level = "yard"});
    sheaf::FeatureManager& features = *recording.match->game().subsystem<sheaf::FeatureManager>();
    for (int round = 0; round < 3; ++round) {
        features.activate("armour").value();
        recording.match->step(15);
        recording.keep_dump();
        CHECK_THAT(recording.dumps.rbegin()->second, ContainsSubstring("Plating"));
        features.deactivate("armour").value();
        if (round == 0) recording.match->step();
        // Else the classes go in the same tick as their objects.
        if (round > 0) recording.match->engine().tick(sheaf::Seconds(0));
        features.unload("armour").value();
        recording.match->step(15);
        recording.keep_dump();
    }
    recording.finish();
    Viewing viewing(recording.replay());
    check_playing_and_seeking(recording, viewing);
}

TEST_CASE("a replay of a random game equals the server, and keeps the promises") {
    std::size_t calls_run = 0;
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
        CAPTURE(seed);
        promises::RandomGame game(seed);
        Recording recording(
            {.modules = {promises::promises_module()}, .levels = {promises::RandomGame::level()}, .seed = seed});
        recording.match->join("ada");
        for (int tick = 1; tick <= 200; ++tick) {
            game.play(recording.match->game());
            recording.match->step();
            if (tick % 9 == 0) recording.keep_dump();
        }
        recording.finish();

        Viewing viewing(recording.replay());
        check_playing_and_seeking(recording, viewing);
        const promises::Witness& witness = *viewing.player.engine().subsystem<promises::Witness>();
        CHECK(witness.violations == Lines{});
        calls_run += witness.calls_run;
    }
    CHECK(calls_run > 0);
}

TEST_CASE("a replay's dump must hold every object and property of the server's") {
    const auto dump = [](const std::string& identity, const std::string& properties) {
        const std::string object =
            R"({"guid":2,"kind":"actor","class":"A","path":"a","properties":)" + properties + "}";
        return R"({"format":1,)" + identity + R"(,"objects":[)" + (properties.empty() ? "" : object) + "]}";
    };
    const std::string server = dump(R"("role":"authority","views":{})", R"({"x":1})");
    const auto differences = [&](const std::string& properties) {
        return sheaf::detail::compare_dumps(server,
                                            dump(R"("role":"proxy","client":"replay","replay":true)", properties));
    };
    CHECK(differences(R"({"x":1})") == Lines{});
    CHECK(differences("{}") == Lines{"#2 a: x is 1 on the server, but absent on replay"});
    CHECK(differences("") == Lines{"replay lacks #2 a"});
}

}  // namespace replay_tests::whole_games
