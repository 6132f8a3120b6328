#include "stage.hpp"

namespace calls_to_server {

using namespace sample;

struct OwnedStage : Stage {
    explicit OwnedStage(sheaf::testing::MatchOptions chosen = options()) : Stage(std::move(chosen)) {
        thing.set_owning_connection(&ada.connection());
        calm();
    }
    Thing& copy() const { return copy_of(ada, thing); }
    Lines served() {
        converge(match);
        return take_journal(match.engine());
    }
};

TEST_CASE("Reliable server calls run once, in order, and know their caller") {
    OwnedStage stage({.modules = {game_module()}, .link = bad_link()});
    Lines expected;
    for (int i = 0; i < 300; ++i) {
        CHECK(stage.copy().call<&Thing::order>(i) == CallResult::queued);
        expected.push_back("order " + std::to_string(i) + " from ada");
        if (i % 7 == 0) stage.match.step();
    }
    CHECK(stage.served() == expected);
    CHECK(stage.thing.caller() == nullptr);
}

TEST_CASE("An unreliable server call runs at most once") {
    OwnedStage stage;
    stage.ada.to_server().hold();
    for (int i = 0; i < 2; ++i) {
        stage.copy().call<&Thing::nudge>(i);
        stage.match.step();
    }
    stage.ada.to_server().drop(0);
    stage.ada.to_server().deliver_copy(0);
    stage.ada.to_server().release_all();
    CHECK(stage.served() == Lines{"nudge 1"});
}

TEST_CASE("Only the owner's call runs, and refusals are counted, traced and logged once") {
    OwnedStage stage;
    const MatchClient& bob = stage.match.join("bob");
    stage.calm();
    CHECK(copy_of(bob, stage.thing).call<&Thing::order>(1) == CallResult::refused);
    CHECK(bob.client().stats().refused_calls == 1);

    // Ada has not yet heard that it is no longer hers.
    stage.thing.set_owning_connection(&bob.connection());
    take_journal(stage.match.engine());
    stage.copy().call<&Thing::order>(2);
    stage.copy().call<&Thing::order>(3);
    CHECK(stage.served() == Lines{});
    CHECK(stage.ada.connection().stats().refused_calls == 2);
    CHECK(count_lines(stage.match.trace(), {"rpc_refused", "does not own"}) == 2);
    CHECK(count_lines(stage.match.log(), {".order was refused"}) == 1);
}

TEST_CASE("A validator refuses a call, and the client plays on") {
    OwnedStage stage;
    stage.copy().call<&Thing::order>(-1);
    stage.copy().call<&Thing::order>(1);
    CHECK(stage.served() == Lines{"order 1 from ada"});
    CHECK(count_lines(stage.match.trace(), {"rpc_refused", "validator"}) == 1);
}

TEST_CASE("A client names by path the placed objects that it has no GUID for") {
    OwnedStage stage(in_the_yard());
    auto& door = placed<Thing>(stage.ada.world(), "Door");
    const Ref<sheaf::Object> paint = placed<Machine>(stage.ada.world(), "Pump").paint;
    REQUIRE_FALSE(door.net_guid());
    door.call<&Thing::knock>(paint, "");
    door.call<&Thing::knock>(const_cast<sheaf::Class*>(&stage.ada.engine().class_of<Hud>()), "");
    door.call<&Thing::knock>(stage.copy(), "");
    door.call<&Thing::knock>(stage.ada.world().spawn<Pebble>(), "");
    CHECK(stage.served() ==
          Lines{"ada knocks with game/yard/Pump/Paint, 0 letters", "ada knocks with game/Hud, 0 letters",
                "ada knocks with " + stage.thing.path() + ", 0 letters", "ada knocks with nothing, 0 letters"});
}

TEST_CASE("A call that is open to all still needs the caller to see the object") {
    OwnedStage stage(in_the_yard());
    placed<Thing>(stage.match.world(), "Door").set_relevance(sheaf::Relevance::owner_only());
    placed<Thing>(stage.ada.world(), "Door").call<&Thing::knock>(nullptr, "");
    CHECK(stage.served() == Lines{});
    CHECK(count_lines(stage.match.trace(), {"rpc_refused", "does not see"}) == 1);
}

TEST_CASE("A caller keeps sight of a subobject that is limited to its audience in the tick in which it joins that") {
    Stage stage;
    auto& part = stage.thing.add_component<Part>();
    stage.calm();
    stage.ada.to_server().hold();
    copy_of(stage.ada, stage.thing).call<&Thing::knock>(copy_of(stage.ada, part), "");
    stage.match.step();

    SECTION("a group") {
        stage.thing.set_group("red");
        stage.ada.connection().join_group("red");
        stage.thing.set_subobject_visibility(part, sheaf::Visibility::group_only);
    }
    SECTION("the owner") {
        stage.thing.set_owning_connection(&stage.ada.connection());
        stage.thing.set_subobject_visibility(part, sheaf::Visibility::owner_only);
    }
    stage.ada.to_server().release_all();
    converge(stage.match);
    CHECK(count_lines(take_journal(stage.match.engine()), {"ada knocks with " + part.path()}) == 1);
}

TEST_CASE("A call that was made in the last world does not reach its namesake in the next") {
    OwnedStage stage(in_the_yard());
    stage.ada.to_server().hold();
    placed<Thing>(stage.ada.world(), "Door").call<&Thing::knock>(nullptr, "");
    stage.match.step();
    stage.match.game().travel(yard());
    stage.match.step();
    stage.ada.to_server().release_all();
    CHECK(count_lines(stage.served(), {"knocks"}) == 0);
}

TEST_CASE("A client's calls have limits that it is told of") {
    OwnedStage stage({.modules = {game_module()}, .link = {.loss = 0.2}, .trace = false});
    const std::string longest(sheaf::limits::client_to_server_call_bytes - 100, 'x');
    CHECK(stage.copy().call<&Thing::knock>(nullptr, longest + std::string(200, 'x')) == CallResult::refused);
    CHECK(stage.ada.has_logged("client_to_server_call_bytes"));
    CHECK(stage.copy().call<&Thing::knock>(nullptr, longest) == CallResult::queued);
    CHECK(stage.served() == Lines{"ada knocks with nothing, " + std::to_string(longest.size()) + " letters"});

    std::size_t queued = 0;
    while (stage.copy().call<&Thing::order>(0) == CallResult::queued) ++queued;
    CHECK(queued == sheaf::limits::queued_calls);
    CHECK(stage.served().size() == queued);
}

TEST_CASE("A local player gets on_rep at the end of the tick, and its calls run at once") {
    sheaf::testing::MatchOptions local = options();
    local.net_mode = GENERATE(sheaf::NetMode::listen_server, sheaf::NetMode::standalone);
    Match match(local);
    auto& thing = match.world().spawn<Thing>();
    thing.set_owning_connection(match.game().connections().front());
    thing.x = 1;
    thing.x = 2;
    thing.items.push_back("a");
    thing.call<&Thing::order>(5);
    thing.call<&Thing::tell>("you");
    thing.call<&Thing::ping>(6);
    CHECK(take_journal(match.engine()) ==
          Lines{"begin at x 0", "mine, secret ", "order 5 from host", "told you", "ping 6 at x 2"});
    match.step();
    CHECK(take_journal(match.engine()) == Lines{"x 0 to 2, y 0", "added a"});
}

TEST_CASE("A dedicated server runs no on_rep") {
    Stage stage;
    stage.thing.x = 1;
    converge(stage.match);
    CHECK(take_journal(stage.match.engine()) == Lines{});
}

}  // namespace calls_to_server
