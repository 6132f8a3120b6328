#include "duel_match.hpp"

namespace console_test {

using namespace duel;

std::string answer(const Match& match, std::string_view command) {
    const sheaf::CommandAnswer result = match.server().execute(command);
    CHECK(result.ok == !result.text.starts_with("error: "));
    return result.text;
}

TEST_CASE("status shows the tick, the level, the features and the players") {
    Match match(in_level("yard"));
    match.join("ada");
    CHECK(answer(match, " feature \t activate  paint\r") == "feature paint is active\n");
    const std::string tick = std::to_string(match.server().tick_number());
    CHECK(answer(match, "status")
              .starts_with("tick " + tick + " at 30 Hz, running\nlevel: yard\nfeatures: paint\n" +
                           "players: 1, joining: 0\n  1 ada: memory:1, round trip "));
}

TEST_CASE("tree shows each side's Managers with the same GUIDs") {
    Match match(in_level("yard"));
    const MatchClient& ada = match.join("ada");
    match.settle();

    const Referee& referee = *match.world().find_actor<Referee>();
    const auto guid = [](const sheaf::Object& object) { return "#" + std::to_string(object.net_guid().value); };
    const std::string shared = "        actor Referee \"referee\" " + guid(referee) + "\n" +
                               "          collection of Rule\n" + "            subsystem SharedRule " +
                               guid(*referee.subsystem<SharedRule>()) + "\n";
    CHECK_THAT(answer(match, "tree"), ContainsSubstring(shared + "            subsystem SecretRule (local)\n"));
    CHECK_THAT(ada.client().tree(), ContainsSubstring(shared) && !ContainsSubstring("SecretRule"));
}

TEST_CASE("get shows an object or one of its values") {
    const Match match(in_level("yard"));
    CHECK_THAT(answer(match, "get duel/yard/crate"), ContainsSubstring("\"Crate\"") && ContainsSubstring("\"weight\""));
    CHECK(answer(match, "get duel/yard/crate.weight") == "5\n");
    CHECK(answer(match, "get " + match.game().subsystem<Tally>()->path() + ".logins") == "0\n");
    CHECK(answer(match, "get duel/yard/crate.wait") == "error: duel/yard/crate has no property wait\n");
    CHECK(answer(match, "get duel/yard/box.weight") == "error: no object has the path duel/yard/box.weight\n");
}

TEST_CASE("kick takes a name with spaces") {
    Match match(in_level("yard"));
    const MatchClient& ada = match.join("Ada Lovelace");
    CHECK(answer(match, "kick Ada") == "error: no player is named Ada\n");
    CHECK(answer(match, "kick Ada Lovelace") == "kicked Ada Lovelace\n");
    match.step();
    CHECK(cause_of(ada) == DisconnectCause::kicked);
}

TEST_CASE("quit finishes the match, even while it waits for clients") {
    Match match(in_level("yard", [](ServerOptions& options) { options.wait_clients = 2; }));
    const MatchClient& ada = match.join("ada");
    answer(match, "quit");
    CHECK(answer(match, "travel roof") == "error: the match is over\n");
    run_to_the_end(match);
    CHECK(cause_of(ada) == DisconnectCause::match_ended);
    CHECK(match.differences() == Lines{});
}

TEST_CASE("kick takes a name with or without quotes, and prefers a player whose name has them") {
    Match match(in_level("yard"));
    for (const char* name : {"Ada Lovelace", "Alan Turing", "bob", "\"bob\""}) match.join(name);
    CHECK(answer(match, "kick \"Ada Lovelace\"") == "kicked Ada Lovelace\n");
    CHECK(answer(match, "kick Alan Turing") == "kicked Alan Turing\n");
    CHECK(answer(match, "kick \"bob\"") == "kicked \"bob\"\n");
    match.settle();
    REQUIRE(match.game().connections().size() == 1);
    CHECK(match.game().connections().front()->player_name() == "bob");
}

TEST_CASE("a mistaken command names its cause and changes nothing") {
    Match match(in_level("yard"));
    CHECK(answer(match, "  ").empty());
    CHECK(answer(match, "dance\x1b") == "error: unknown command \"dance\\x1b\"; help lists them\n");
    CHECK(answer(match, "travel") == "error: usage: travel LEVEL\n");
    CHECK(answer(match, "quit now") == "error: usage: quit\n");
    CHECK(answer(match, "level roof") == "error: usage: level add LEVEL [GROUP], or level remove NAME\n");
    CHECK_THAT(answer(match, "travel cellar"), ContainsSubstring("error: ") && ContainsSubstring("cellar"));
    CHECK_THAT(answer(match, "feature activate wings"), ContainsSubstring("error: ") && ContainsSubstring("wings"));
    CHECK_THAT(answer(match, "help"), ContainsSubstring("feature deactivate NAME"));
    match.step();
    CHECK(match.server().state() == ServerState::running);
    CHECK(match.world().level().name() == "yard");
}

}  // namespace console_test
