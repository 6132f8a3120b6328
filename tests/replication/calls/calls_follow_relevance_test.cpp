#include "inventory_game.hpp"
#include "stage.hpp"

namespace calls_follow_relevance {

using namespace sample;

TEST_CASE_METHOD(Stage, "every kind of call goes by relevance as it is at the call") {
    sheaf::Connection& player = ada.connection();
    auto& eyes = match.world().spawn<Thing>();
    player.set_view_target(&eyes);

    std::function<void(bool)> show;
    SECTION("the player's group") {
        thing.set_group("red");
        thing.set_relevance(sheaf::Relevance::group());
        show = [&](bool is_shown) { is_shown ? player.join_group("red") : player.leave_group("red"); };
    }
    SECTION("the actor's location") {
        thing.set_relevance(sheaf::Relevance::within(10));
        show = [&](bool is_shown) { thing.location = sheaf::Vec3(is_shown ? 0 : 500); };
    }
    SECTION("the player's location") {
        thing.set_relevance(sheaf::Relevance::within(10));
        show = [&](bool is_shown) { eyes.location = sheaf::Vec3(is_shown ? 0 : 500); };
    }
    SECTION("a leader's owner") {
        eyes.set_relevance(sheaf::Relevance::owner_only());
        thing.tie_relevance_to(eyes);
        show = [&](bool is_shown) { eyes.set_owning_connection(is_shown ? &player : nullptr); };
    }
    show(false);
    calm();
    const auto calls_heard = [&] {
        converge(match);
        Lines lines = take_journal(ada);
        std::erase_if(lines,
                      [](const std::string& line) { return !line.starts_with("ping") && !line.starts_with("hint"); });
        return lines;
    };

    thing.call<&Thing::ping>(1);
    show(true);
    thing.call<&Thing::ping>(2);
    thing.call<&Thing::hint>(2);
    CHECK(calls_heard() == Lines{"ping 2 at x 0", "hint 2"});

    thing.call<&Thing::ping>(3);
    show(false);
    thing.call<&Thing::ping>(4);
    thing.call<&Thing::hint>(4);
    CHECK(thing.call_on<&Thing::ping>(player, 5) == CallResult::refused);
    CHECK(calls_heard() == Lines{"ping 3 at x 0"});

    show(true);
    thing.call<&Thing::ping>(6);
    show(false);
    CHECK(calls_heard() == Lines{"ping 6 at x 0"});
    CHECK(ada.find(thing) == nullptr);
}

TEST_CASE_METHOD(Stage, "a multicast from a spawn goes to those who see the actor once it is placed") {
    const MatchClient& bob = match.join("bob");
    bob.connection().join_group("red");
    calm();
    auto& flare = match.world().spawn<Thing>([](Thing& made) { made.call<&Thing::ping>(1); });
    flare.set_group("red");
    flare.set_relevance(sheaf::Relevance::group());
    const int ending = GENERATE(0, 1, 2);
    if (ending == 1) flare.call<&Thing::ping>(2);
    if (ending == 2) flare.destroy();
    converge(match);

    CHECK(take_journal(ada).empty());
    CHECK(take_journal(bob).at(1) == "ping 1 at x 0");
}

TEST_CASE_METHOD(Stage, "calls run in order on an actor that comes and goes faster than its closes are acked") {
    ada.set_link(bad_link());
    Lines expected;
    for (int round = 0; round < 20; ++round) {
        thing.set_relevance(sheaf::Relevance::always());
        thing.x = round;
        REQUIRE(thing.call<&Thing::ping>(round) == CallResult::queued);
        expected.push_back("ping " + std::to_string(round));
        match.step();
        if (round == 19)
            thing.destroy();
        else
            thing.set_relevance(sheaf::Relevance::owner_only());
        match.step();
    }
    converge(match);
    Lines heard;
    for (const std::string& line : take_journal(ada)) {
        if (line.starts_with("ping")) heard.push_back(line.substr(0, line.find(" at")));
    }
    CHECK(heard == expected);
}

TEST_CASE("a call runs on a subobject that is hidden before the client has it, and sees no later value") {
    Stage stage(with_inventory());
    auto& bag = stage.match.world().spawn<Bag>();
    bag.set_owning_connection(&stage.ada.connection());
    stage.calm();
    if (GENERATE(false, true)) stage.ada.set_link(bad_link());
    const Wiretap tap(stage.ada);

    Item& axe = bag.add("axe");
    axe.wear = 1;
    SECTION("by its visibility") {
        REQUIRE(axe.call<&Item::use>() == CallResult::queued);
        bag.set_subobject_visibility(axe, sheaf::Visibility::skip_owner);
    }
    SECTION("by a change of owner") {
        bag.set_subobject_visibility(axe, sheaf::Visibility::owner_only);
        REQUIRE(axe.call<&Item::use>() == CallResult::queued);
        bag.set_owning_connection(nullptr);
    }
    axe.name = "the later secret";
    converge(stage.match);

    const Lines lines = take_journal(stage.ada);
    CHECK(count_lines(lines, {"begin axe []"}) == 1);
    CHECK(count_lines(lines, {"use axe worn 1 []"}) == 1);
    CHECK(lines.back() == "hide axe []");
    CHECK_FALSE(tap.heard("the later secret"));
}

}  // namespace calls_follow_relevance
