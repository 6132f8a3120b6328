#include "stage.hpp"

namespace calls_at_boundaries {

using namespace sample;

class Herald : public sheaf::Actor {
    SHEAF_CLASS(Herald, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().multicast_rpc<&Self::announce>("announce").reliable();
        type.server_rpc<&Self::report>("report").reliable().open_to_all();
    }
    void on_begin_play() override {
        if (has_authority())
            call<&Self::announce>();
        else
            call<&Self::report>();
    }
    void announce() { note(*this, "welcome to " + world()->level().name()); }
    void report() { note(*this, caller()->player_name() + " is in " + world()->level().name()); }
};

class Guest : public sheaf::PlayerController {
    SHEAF_CLASS(Guest, sheaf::PlayerController);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.client_rpc<&Self::greet>("greet").reliable();
        type.client_rpc<&Self::wave>("wave");
    }

public:
    void greet() { note(*this, "greeted"); }
    void wave() { note(*this, "waved at"); }
};

class Host : public sheaf::GameMode {
    SHEAF_CLASS(Host, sheaf::GameMode);
    Host() { controller_class.set<Guest>(); }
    void on_login(sheaf::PlayerController& controller) override {
        CHECK(static_cast<Guest&>(controller).call<&Guest::greet>() == CallResult::queued);
        CHECK(static_cast<Guest&>(controller).call<&Guest::wave>() == CallResult::queued);
    }
};

class Season : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Season, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::round>("round"); }

public:
    Replicated<int> round = 0;
};

SHEAF_MODULE(boundaries, module) {
    module.add<Herald, Guest, Host, Season>();
}

sheaf::LevelDescription heralded(const std::string& name) {
    return {.name = name, .actors = {{"Herald", "Herald"}}};
}

sheaf::LevelDescription lobby() {
    return {.name = "lobby", .actors = {{"Mode", "Host"}}};
}

/// On a perfect link, and on a few bad ones.
sheaf::testing::MatchOptions any_weather() {
    const std::uint64_t seed = GENERATE(0, 1, 2, 3);
    return {.modules = {game_module(), boundaries_module()},
            .levels = {yard(), heralded("north"), heralded("south"), lobby()},
            .link = seed == 0 ? sheaf::LinkSpec{} : bad_link(),
            .seed = seed,
            .trace = false};
}

Lines lines_with(Lines lines, const std::string& start) {
    std::erase_if(lines, [&](const std::string& line) { return !line.starts_with(start); });
    return lines;
}

TEST_CASE("a call on a placed actor that was never written runs before the travel of its tick") {
    Stage stage(any_weather());
    REQUIRE(placed<Thing>(stage.match.world(), "Gate").call<&Thing::ping>(1) == CallResult::queued);
    stage.match.game().travel(heralded("north"));
    converge(stage.match);
    CHECK(lines_with(take_journal(stage.ada), "ping") == Lines{"ping 1 at x 0"});
}

TEST_CASE("calls from begin of play cross a travel in both directions") {
    Stage stage(any_weather());
    stage.match.game().travel(heralded("north"));
    converge(stage.match);
    CHECK(lines_with(take_journal(stage.ada), "welcome") == Lines{"welcome to north"});
    CHECK(lines_with(take_journal(stage.match.engine()), "ada") == Lines{"ada is in north"});
}

TEST_CASE("a client visits each world in which it is owed a call, however quickly the server travels on") {
    Stage stage(any_weather());
    for (const sheaf::LevelDescription& level : {heralded("north"), yard(), heralded("south"), yard()}) {
        stage.match.game().travel(level);
        stage.match.step_server();
    }
    converge(stage.match);
    CHECK(lines_with(take_journal(stage.ada), "welcome") == Lines{"welcome to north", "welcome to south"});
}

TEST_CASE("what a game mode calls at a login works the same after a travel") {
    Match match({.modules = {game_module(), boundaries_module()}, .levels = {lobby()}});
    MatchClient& ada = match.join("ada");
    for (int visit = 0; visit < 2; ++visit) {
        converge(match);
        CHECK(take_journal(ada) == Lines{"greeted", "waved at"});
        match.game().travel(lobby());
    }
}

TEST_CASE("a multicast from a login handler reaches the player who logs in") {
    Stage stage(any_weather());
    const auto login = stage.match.game().logged_in.subscribe(
        [&](sheaf::Connection& /*player*/) { stage.thing.call<&Thing::ping>(1); });
    const MatchClient& bob = stage.match.join("bob");
    converge(stage.match);
    CHECK(lines_with(take_journal(bob), "ping") == Lines{"ping 1 at x 0"});
}

TEST_CASE("a client's reliable calls run though it leaves at once, and later ones are refused") {
    Stage stage(any_weather());
    Thing& copy = copy_of(stage.ada, stage.thing);
    for (int i = 0; i < 20; ++i) {
        REQUIRE(copy.call<&Thing::knock>(nullptr, std::string(i == 10 ? 100'000 : 1, 'x')) == CallResult::queued);
        if (i % 5 == 0) stage.match.step();
    }
    stage.ada.leave();
    CHECK(copy.call<&Thing::knock>(nullptr, "late") == CallResult::refused);
    stage.match.settle();
    CHECK(count_lines(take_journal(stage.match.engine()), {"ada knocks"}) == 20);
}

TEST_CASE("the server's reliable calls run before its goodbye") {
    Stage stage(any_weather());
    Match& match = stage.match;
    stage.thing.call<&Thing::ping>(1);
    match.step();
    ++match.game().subsystem<Season>()->round;
    stage.thing.x = 2;
    stage.thing.label = std::string(50'000, 'x');
    stage.thing.call<&Thing::ping>(2);
    const bool travels = GENERATE(false, true);
    if (travels) match.game().travel(heralded("north"));

    const bool kicks = GENERATE(false, true);
    if (kicks)
        stage.ada.connection().kick("enough");
    else if (travels)
        match.step_server();
    if (!kicks) match.server().stop();
    REQUIRE(match.step_until([&] { return !stage.ada.is_connected(); }));

    CHECK(stage.ada.reason() == (kicks ? "kicked: enough" : "the match ended"));
    const Lines lines = take_journal(stage.ada);
    CHECK(count_lines(lines, {"ping 1"}) == 1);
    CHECK(count_lines(lines, {"ping 2 at x 2"}) == 1);
    CHECK(count_lines(lines, {"welcome to north"}) == (travels ? 1 : 0));
}

TEST_CASE("a client that is still loading holds up a flood of calls, and is not dropped for it") {
    Stage stage({.modules = {game_module()}, .levels = {yard()}, .trace = false});
    Match& match = stage.match;
    MatchClient& bob = match.join("bob");
    // Ada cannot leave the old world, for longer than `limits::call_backlog`.
    stage.ada.to_server().hold();
    match.game().travel(yard());
    match.step_server();
    REQUIRE(match.step_until([&] { return bob.connection().is_in_world(); }));
    REQUIRE_FALSE(stage.ada.connection().is_in_world());

    auto& gate = placed<Thing>(match.world(), "Gate");
    std::size_t queued = 0;
    for (int tick = 0; tick < 30 * 7; ++tick) {
        if (gate.call<&Thing::look_up>(std::string(500'000, 'x')) == CallResult::queued) ++queued;
        match.step();
    }
    stage.ada.to_server().release_all();
    converge(match);
    CHECK(count_lines(take_journal(stage.ada), {"missed"}) == queued);
}

TEST_CASE_METHOD(Stage, "a call to a player is refused once the match has ended") {
    match.server().stop();
    match.step();
    CHECK(thing.call_on<&Thing::ping>(ada.connection(), 1) == CallResult::refused);
}

}  // namespace calls_at_boundaries
