#include "duel_match.hpp"

namespace match_test {

using namespace duel;

TEST_CASE("find gives a client's copy of placed, spawned and inner objects") {
    Match match(in_level("yard"));
    MatchClient& ada = match.join("ada");
    auto& spawned = match.world().spawn<Crate>();
    const auto& paint = spawned.add_component<Paint>();
    CHECK(ada.find(spawned) == nullptr);
    match.settle();

    CHECK(ada.find(crate_of(match)) == ada.world().level().find_placed("crate"));
    CHECK(ada.find(spawned)->role() == sheaf::NetRole::proxy);
    CHECK(ada.find(paint)->outer() == ada.find(spawned));
    CHECK(ada.find(*match.game().subsystem<Tally>()) == ada.game().subsystem<Tally>());
    CHECK(ada.find(*match.world().find_actor<Referee>()->subsystem<SecretRule>()) == nullptr);
}

TEST_CASE("a level made in code reaches clients too") {
    const sheaf::LevelDescription level{.name = "attic", .actors = {{"box", "Crate"}}};
    Match match({.modules = {duel_module()}, .levels = {level}});
    CHECK(match.join("ada").world().level().find_placed("box") != nullptr);
}

TEST_CASE("a match without modules has an empty level") {
    Match match;
    CHECK(match.join("ada").world().actors().empty());
}

TEST_CASE("single packets can be held, reordered and repeated") {
    Match match(in_level("yard"));
    MatchClient& ada = match.join("ada");
    match.settle();
    ada.to_client().hold();
    for (const int weight : {6, 7}) {
        crate_of(match).weight = weight;
        match.step();
    }
    REQUIRE(ada.to_client().held().size() == 2);
    CHECK(match.differences() != Lines{});
    CHECK(ada.differences() != Lines{});

    ada.to_client().deliver_copy(1);
    ada.step();
    CHECK(ada.find(crate_of(match))->weight == 7);
    ada.to_client().release_all();
    match.settle();
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a link can be changed for one client alone") {
    Match match(in_level("yard"));
    MatchClient& ada = match.join("ada");
    const MatchClient& bob = match.join("bob");
    ada.set_link({.loss = 1});
    crate_of(match).weight = 6;
    match.step(10);
    CHECK(ada.find(crate_of(match))->weight == 5);
    CHECK(bob.find(crate_of(match))->weight == 6);
    ada.set_link({});
    match.settle();
    CHECK(match.differences() == Lines{});
}

TEST_CASE("settling covers a client's calls and what they change") {
    MatchOptions options = in_level("yard");
    options.link = bad_link;
    options.seed = GENERATE(range(0, 10));
    Match match(options);
    const MatchClient& ada = match.join("ada");
    const MatchClient& bob = match.join("bob");
    match.settle();
    ada.find(crate_of(match))->call<&Crate::load>(3);
    match.settle();
    CHECK(bob.find(crate_of(match))->weight == 8);
}

TEST_CASE("a game that never stops writing settles only when paused") {
    Match match(in_level("tower"));
    match.join("ada");
    CHECK_THROWS_WITH(match.settle(50), ContainsSubstring("has not settled after 50 steps"));
    const std::uint64_t tick = match.server().tick_number();
    match.settle_paused();
    CHECK(match.differences() == Lines{});
    match.step();
    CHECK(match.server().tick_number() == tick + 1);
}

TEST_CASE("a lost client never passes for a settled or an equal one") {
    Match match(in_level("yard"));
    match.join("ada").to_client().hold();
    crate_of(match).weight = 6;
    CHECK_THROWS_WITH(match.settle(), ContainsSubstring("ada was lost"));
    CHECK_THAT(match.differences().at(0), ContainsSubstring("ada was lost"));
}

TEST_CASE("step_until stops at its condition or its limit") {
    Match match(in_level("tower"));
    CHECK(match.step_until([&] { return match.server().tick_number() == 3; }, 3));
    CHECK(!match.step_until([] { return false; }, 4));
    CHECK(match.server().tick_number() == 7);
}

TEST_CASE("the seed decides a match") {
    const auto play = [](std::uint64_t seed) {
        MatchOptions options = in_level("tower");
        options.link = bad_link;
        options.seed = seed;
        Match match(options);
        const MatchClient& ada = match.join("ada");
        match.step(40);
        return ada.trace();
    };
    CHECK(play(1) == play(1));
    CHECK(play(1) != play(2));
}

}  // namespace match_test
