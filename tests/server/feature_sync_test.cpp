#include "duel_match.hpp"

namespace feature_sync_test {

using namespace duel;

Lines features_of(const MatchClient& player) {
    return player.game().subsystem<sheaf::FeatureManager>()->active_features();
}

void run(const Match& match, const std::string& command) {
    const sheaf::CommandAnswer answer = match.server().execute(command);
    INFO(answer.text);
    REQUIRE(answer.ok);
}

TEST_CASE("features reach present and late clients in order, with their modules", "[modules]") {
    MatchOptions options = in_level("yard");
    options.link = bad_link;
    options.seed = GENERATE(range(0, 5));
    Match match(options);
    const MatchClient& ada = match.join("ada");
    run(match, "feature activate paint");
    match.step(options.seed);
    run(match, "feature activate armour");
    const MatchClient& bob = match.join("bob");
    match.settle();
    for (const MatchClient* player : {&ada, &bob}) {
        CHECK(features_of(*player) == Lines{"paint", "armour"});
        CHECK(player->find(crate_of(match))->components().size() == 2);
    }
    CHECK(match.differences() == Lines{});

    // The module stays loaded, so the next client needs it too.
    run(match, "feature deactivate armour");
    const MatchClient& cy = match.join("cy");
    match.settle();
    for (const MatchClient* player : {&ada, &bob, &cy}) CHECK(features_of(*player) == Lines{"paint"});
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a connection is paused only while its client must load a module", "[modules]") {
    const bool has_module = GENERATE(false, true);
    Match match(in_level("yard"));
    MatchClient& ada = match.join("ada");
    match.settle();

    run(match, has_module ? "feature activate armour" : "feature activate paint");
    crate_of(match).weight = 9;
    match.step_server(3);
    ada.step();
    CHECK(ada.find(crate_of(match))->weight == (has_module ? 5 : 9));
    match.settle();
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a client follows a module's load and a travel that come together", "[modules]") {
    MatchOptions options = in_level("yard");
    options.link = bad_link;
    options.seed = GENERATE(range(0, 6));
    Match match(options);
    const MatchClient& ada = match.join("ada");
    match.settle();

    const bool travels_first = options.seed % 2 == 0;
    run(match, travels_first ? "travel yard" : "feature activate armour");
    match.step(options.seed / 2);
    run(match, travels_first ? "feature activate armour" : "travel yard");
    match.settle();
    CHECK(features_of(ada) == Lines{"armour"});
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a client joins although a feature changes on every tick") {
    MatchOptions options = in_level("yard");
    options.link.delay = 100ms;
    Match match(options);
    const MatchClient& ada = match.begin_join("ada");
    for (int tick = 0; tick < 40; ++tick) {
        run(match, tick % 2 == 0 ? "feature activate paint" : "feature deactivate paint");
        match.step();
    }
    CHECK(ada.is_connected());
    match.settle();
    CHECK(features_of(ada) == Lines{});
    CHECK(match.differences() == Lines{});
}

}  // namespace feature_sync_test
