#include "inventory_game.hpp"
#include "stage.hpp"
#include "temp_folder.hpp"

#include <sheaf/client/replay_player.hpp>

namespace what_callbacks_see {

using namespace sample;

struct Armed : Stage {
    Armed() : Stage(with_inventory()) { calm(); }
    Lines arrive() {
        converge(match);
        return take_journal(ada);
    }

    Bag& bag = match.world().spawn<Bag>();
    Item& axe = bag.add("axe");
};

TEST_CASE_METHOD(Armed, "no callback counts an item that its update removes, and ends and begins keep their order") {
    ++bag.gold;
    bag.call<&Bag::shake>();

    SECTION("removed, then replaced") {
        bag.remove_component(axe);
        bag.add("bow");
        CHECK(arrive() == Lines{"end axe [bow]", "begin bow [bow]", "gold [bow]", "shake [bow]"});
    }
    SECTION("replaced, then removed") {
        bag.add("bow");
        bag.remove_component(axe);
        CHECK(arrive() == Lines{"begin bow [bow]", "end axe [bow]", "gold [bow]", "shake [bow]"});
    }
    SECTION("destroyed, which ends it after the tick") {
        axe.destroy();
        bag.add("bow");
        CHECK(arrive() == Lines{"begin bow [bow]", "end axe [bow]", "gold [bow]", "shake [bow]"});
    }
    SECTION("hidden") {
        bag.set_subobject_visibility(axe, sheaf::Visibility::owner_only);
        bag.add("bow");
        CHECK(arrive() == Lines{"hide axe [bow]", "begin bow [bow]", "gold [bow]", "shake [bow]"});
    }
    SECTION("removed just before its actor is destroyed") {
        bag.remove_component(axe);
        bag.add("bow");
        bag.destroy();
        CHECK(arrive() == Lines{"end axe [bow]", "begin bow [bow]", "gold [bow]", "shake [bow]", "end bow [bow]"});
    }
}

TEST_CASE_METHOD(Armed, "ends and begins of several ticks keep their order when they arrive together") {
    bag.add("bow");
    step_and_lose();
    bag.remove_component(axe);
    step_and_lose();
    bag.add("club");
    CHECK(arrive() == Lines{"begin bow [bow club]", "end axe [bow club]", "begin club [bow club]"});
}

TEST_CASE_METHOD(Armed, "an item's last calls run before its end, and it is not counted in them") {
    ++bag.gold;
    axe.wear = 3;
    axe.call<&Item::use>();
    bag.remove_component(axe);

    SECTION("with nothing in its place") {
        CHECK(arrive() == Lines{"gold []", "wear axe []", "use axe worn 3 []", "end axe []"});
    }
    SECTION("with a successor, which has begun by the time of the bag's callbacks") {
        bag.add("bow");
        bag.call<&Bag::shake>();
        CHECK(arrive() == Lines{"wear axe [bow]", "use axe worn 3 [bow]", "end axe [bow]", "begin bow [bow]",
                                "gold [bow]", "shake [bow]"});
    }
}

TEST_CASE_METHOD(Armed, "any number of items that are destroyed at once end as destroyed") {
    const bool is_open_acked = GENERATE(true, false);
    if (!is_open_acked) ada.to_server().hold();
    auto& sack = match.world().spawn<Bag>();
    for (int i = 0; i < 200; ++i) sack.add("pea");
    match.step(2);
    const Ref<Item> kept = copy_of(ada, sack).component<Item>();

    for (Item* pea : sack.components<Item>()) pea->destroy();
    match.step(2);
    ada.to_server().release_all();
    CHECK(count_lines(arrive(), {"end pea []"}) == 200);
    CHECK(kept.state() == sheaf::RefState::gone);
}

TEST_CASE_METHOD(Armed, "an actor's callbacks do not count the actor that its packet destroys") {
    std::vector<std::size_t> counts;
    ada.engine().subsystem<Hook>()->run = [&](sheaf::Object& object, const std::string& /*callback*/) {
        counts.push_back(object.world()->actors<Bag>().size());
    };
    bag.destroy();
    match.world().spawn<Bag>().add("bow");
    CHECK(arrive() == Lines{"begin bow [bow]", "end axe [axe]"});
    CHECK(counts == std::vector<std::size_t>{1, 1});
    ada.engine().subsystem<Hook>()->run = {};
}

TEST_CASE("a replay shows the same sets and the same order as a client") {
    const support::TempFolder folder;
    const std::string file = folder.path("swap.replay");
    {
        sheaf::testing::MatchOptions chosen = with_inventory();
        chosen.configure_server = [&](sheaf::ServerOptions& server) { server.record_file = file; };
        Match match(chosen);
        Bag& bag = match.world().spawn<Bag>();
        Item& axe = bag.add("axe");
        match.step();
        bag.remove_component(axe);
        bag.add("bow");
        ++bag.gold;
        match.step();
    }
    sheaf::ReplayPlayer replay({.file = file, .modules = with_inventory().modules});
    replay.seek(replay.last_tick());
    CHECK(take_journal(replay.engine()) == Lines{"begin axe [axe]", "end axe [bow]", "begin bow [bow]", "gold [bow]"});
}

TEST_CASE_METHOD(Stage, "a Manager's notifications do not find the subsystem that their update removes") {
    auto& referee = thing.add_component<Referee>();
    calm();
    const Referee& copy = copy_of(ada, referee);
    std::vector<bool> found;
    const auto watch =
        copy_of(ada, thing).x.subscribe([&](int /*previous*/) { found.push_back(copy.subsystem<Score>() != nullptr); });

    if (GENERATE(false, true)) referee.subsystem<Score>()->call<&Score::cheer>();
    referee.remove_subsystem<Score>();
    thing.x = 1;
    converge(match);
    CHECK(found == std::vector{false});
}

}  // namespace what_callbacks_see
