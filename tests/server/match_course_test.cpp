#include "duel_match.hpp"
#include "temp_folder.hpp"

#include <sheaf/readers/dump_reader.hpp>

#include <limits>

namespace match_course_test {

using namespace duel;

TEST_CASE("no game time passes until enough clients have joined") {
    Match match(in_level("tower", [](ServerOptions& options) { options.wait_clients = 2; }));
    const MatchClient& ada = match.join("ada");
    match.step(20);
    CHECK(ada.is_connected());
    CHECK(match.server().state() == ServerState::waiting);
    CHECK(match.engine().time() == 0s);

    match.join("bob");
    CHECK(match.server().state() == ServerState::running);
    CHECK(match.server().tick_number() == 1);
}

TEST_CASE("a scheduled command runs before its tick's gameplay") {
    Lines answers;
    Match match(in_level("tower", [&](ServerOptions& options) {
        const std::string get = "get duel/tower/clock.ticks";
        options.commands = {{5, get}, {0, get}, {2, "nonsense"}, {2, get}, {6, get}};
        options.ticks = 5;
        options.answer_sink = [&](std::string_view text) { answers.emplace_back(text.substr(0, 6)); };
    }));
    run_to_the_end(match);
    CHECK(answers == Lines{"0\n", "error:", "2\n", "5\n"});
    CHECK(match.has_logged("later commands will not run"));
}

TEST_CASE("a finish freezes the game, and ends when every client has all of it") {
    const support::TempFolder folder;
    MatchOptions options = in_level("tower", [&](ServerOptions& server) {
        server.wait_clients = 1;
        server.ticks = 40;
        server.dump_file = folder.path("server.json");
    });
    options.link = bad_link;
    options.seed = GENERATE(1, 2, 3);
    Match match(options);
    std::vector<ServerState> states;
    const auto watch = match.server().state_changed().subscribe([&](ServerState state) { states.push_back(state); });

    MatchClient& ada =
        match.join("ada", {.configure_client = [&](auto& client) { client.dump_file = folder.path("ada.json"); }});
    run_to_the_end(match);

    CHECK(states ==
          std::vector{ServerState::running, ServerState::finishing, ServerState::closing, ServerState::stopped});
    CHECK(!match.server().failure());
    CHECK(cause_of(ada) == DisconnectCause::match_ended);
    CHECK(ada.world().find_actor<Clock>()->ticks == 40);
    CHECK(sheaf::detail::compare_dumps(folder.read("server.json"), folder.read("ada.json")) == Lines{});
}

TEST_CASE("a finishing server runs no calls and admits nobody") {
    Match match(in_level("yard"));
    MatchClient& ada = match.join("ada");
    match.settle();
    ada.to_client().hold();
    crate_of(match).weight = 6;
    match.server().finish();
    ada.find(crate_of(match))->call<&Crate::load>(100);

    CHECK(match.join("bob").reason() == "refused: the match is over");
    CHECK(match.server().state() == ServerState::finishing);
    ada.to_client().release_all();
    run_to_the_end(match);
    CHECK(crate_of(match).weight == 6);
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a finish fails if a client never acks it") {
    const sheaf::Seconds patience = GENERATE(1s, 60s);
    Match match(in_level("tower", [&](ServerOptions& options) { options.finish_timeout = patience; }));
    match.join("ada").to_server().hold();
    match.step(3);
    match.server().finish();
    run_to_the_end(match);
    CHECK_THAT(match.server().failure().value(), ContainsSubstring("ada"));
}

TEST_CASE("a client that chooses to leave does not fail a finish") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    ada.to_server().hold();
    match.server().finish();
    match.step(3);
    ada.leave();
    run_to_the_end(match);
    CHECK(!match.server().failure());
}

TEST_CASE("a stop waits for nobody") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    ada.to_server().hold();
    match.server().stop();
    match.step(2);
    CHECK(match.server().state() == ServerState::stopped);
    CHECK(cause_of(ada) == DisconnectCause::match_ended);
}

TEST_CASE("an exception while building the server's next level ends the match and tells the clients") {
    Match match(in_level("tower"));
    MatchClient& ada = match.join("ada");
    const auto snap = [](sheaf::Actor&) { throw std::runtime_error("the spring snapped"); };
    match.game().travel({.name = "ruin", .actors = {{.name = "clock", .class_name = "Clock", .configure = snap}}});
    CHECK_THROWS_WITH(match.step(), "the spring snapped");
    run_to_the_end(match);
    CHECK(match.server().failure() == "the spring snapped");
    CHECK(ada.reason() == "dropped: the server failed: the spring snapped");
}

TEST_CASE("a server names its bad option") {
    const auto start_with = [](const std::function<void(ServerOptions&)>& change) {
        const Match match(in_level("yard", change));
    };
    CHECK_THROWS_WITH(start_with([](auto& bad) { bad.tick_rate = 0; }), ContainsSubstring("tick rate"));
    CHECK_THROWS_WITH(start_with([](auto& bad) { bad.tick_rate = std::numeric_limits<double>::quiet_NaN(); }),
                      ContainsSubstring("tick rate"));
    CHECK_THROWS_WITH(start_with([](auto& bad) { bad.wait_clients = 257; }), ContainsSubstring("at most 256"));
    CHECK_THROWS_WITH(start_with([](auto& bad) { bad.bytes_per_second = 0; }), ContainsSubstring("byte budget"));
    CHECK_THROWS_WITH(start_with([](auto& bad) { bad.net_mode = sheaf::NetMode::client; }), ContainsSubstring("mode"));
    CHECK_THROWS_WITH(start_with([](auto& bad) { bad.level = "cellar"; }), ContainsSubstring("cellar"));
}

}  // namespace match_course_test
