#include "delve.hpp"
#include "played_match.hpp"

namespace trace_tests::added_levels {

using namespace sample;

/// What the command prints for the traces that were saved. It must succeed.
std::string run(const Scratch& scratch, const std::string& arguments) {
    const Outcome outcome = scratch.run(arguments);
    INFO(arguments << "\n" << outcome.out << outcome.err);
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.err.empty());
    return outcome.out;
}

TEST_CASE("traces with added levels, survivors and a reload keep the rules and end equal") {
    sheaf::testing::MatchOptions chosen = delving();
    chosen.seed = GENERATE(3U, 9U, 18U, 40U);
    CAPTURE(chosen.seed);
    chosen.link = stormy_link();
    Match match(chosen);
    match.join("ada").connection().join_group("red");
    RandomDelve delve(match, chosen.seed);
    for (int tick = 0; tick < 80; ++tick) {
        if (tick == 50 && chosen.seed % 2 == 0) match.reload(chosen.modules.back()).value();
        delve.play_tick();
    }
    converge(match);

    const Scratch scratch;
    save_traces(scratch, match);
    run(scratch, "check server ada");
    run(scratch, "diff server ada");
    CHECK(count_lines(match.trace(), {"reloaded"}) == 1 - chosen.seed % 2);
}

TEST_CASE("why names a level's group and its load, and guids an actor's move") {
    Match match(delving());
    const MatchClient& ada = match.join("ada");
    auto& hero = match.world().spawn<Thing>();
    sheaf::Level& cave = match.world().add_level("cave", {.group = "red"});
    placed_in(cave, "Chest").x = 6;
    const Scratch scratch;
    const auto why = [&](const std::string& subject) {
        save_traces(scratch, match);
        const std::string answer = run(scratch, "why " + subject + " --client ada server ada");
        return answer.substr(answer.rfind('\n', answer.size() - 2));
    };
    converge(match);
    for (const char* subject : {"Chest.x", "Drill"})
        CHECK_THAT(why(subject), ContainsSubstring("the player is not in the level's group 'red'"));

    ada.connection().join_group("red");
    hero.move_to(cave);
    match.step_server(2);
    for (const std::string& subject : Lines{"Chest.x", "Drill", hero.name()})
        CHECK_THAT(why(subject), ContainsSubstring("the client is still loading the level"));
    CHECK(count_lines(match.trace(), {"behind_close"}) == 0);

    converge(match);
    CHECK_THAT(why("Chest.x"), ContainsSubstring("ada has x = 6"));
    CHECK_THAT(why("Drill"), ContainsSubstring("from the level's file"));
    CHECK_THAT(why(hero.name()), ContainsSubstring("ada has it"));
    for (const std::string side : {"server", "ada"}) {
        const sheaf::Value entry = json_of(run(scratch, "guids --json " + side + " | grep " + hero.name()));
        CHECK(*entry.find("path") == sheaf::Value{hero.path()});
        CHECK(number_in(entry, "moved") > number_in(entry, "first"));
    }

    match.reload(delving().modules.back()).value();
    converge(match);
    CHECK_THAT(why("Chest.x"), ContainsSubstring("ada has x = 6: it arrived"));
}

}  // namespace trace_tests::added_levels
