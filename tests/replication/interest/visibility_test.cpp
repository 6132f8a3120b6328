#include "stage.hpp"

namespace visibility {

using namespace sample;
using sheaf::Visibility;

struct PairStage : Stage {
    PairStage() : bob(match.join("bob")) {
        thing.set_owning_connection(&ada.connection());
        calm();
    }
    MatchClient& bob;
};

TEST_CASE("What a client may not see is not in its packets") {
    PairStage stage;
    const Wiretap to_ada(stage.ada);
    const Wiretap to_bob(stage.bob);
    Thing& thing = stage.thing;
    thing.set_group("red");
    stage.ada.connection().join_group("red");
    thing.label = "PUBLIC-LABEL";
    thing.secret = "OWNER-SECRET";
    thing.plan = "GROUP-PLAN";
    auto& part = thing.add_component<Part>([](Part& each) { each.text = "HIDDEN-PART"; });
    thing.set_subobject_visibility(part, Visibility::owner_only);
    part.call<&Part::ring>(1);
    thing.call<&Thing::tell>("PRIVATE-CALL");
    stage.match.world().spawn<Pebble>(&thing, [](Pebble& pebble) {
        pebble.set_relevance(sheaf::Relevance::owner_only());
        pebble.cargo = "HIDDEN-ACTOR";
    });
    converge(stage.match);

    CHECK(to_bob.heard("PUBLIC-LABEL"));
    for (const char* hidden : {"OWNER-SECRET", "GROUP-PLAN", "HIDDEN-PART", "PRIVATE-CALL", "HIDDEN-ACTOR"}) {
        CHECK(to_ada.heard(hidden));
        CHECK_FALSE(to_bob.heard(hidden));
    }
    CHECK(take_journal(stage.bob) == Lines{});

    const std::size_t packets_so_far = to_bob.packets();
    thing.secret = "ANOTHER";
    part.text = "ANOTHER";
    converge(stage.match);
    CHECK(to_bob.packets() == packets_so_far);
}

TEST_CASE("A new owner has the owner-only value in its callback, and the old one gets no later change") {
    PairStage stage;
    stage.thing.secret = "gold";
    stage.thing.rumour = 5;
    stage.calm();
    CHECK(copy_of(stage.ada, stage.thing).rumour == 0);

    const Wiretap to_ada(stage.ada);
    stage.thing.set_owning_connection(&stage.bob.connection());
    stage.bob.to_client().drop_next(1);
    stage.step_and_lose();
    converge(stage.match);
    CHECK(take_journal(stage.bob) == Lines{"mine, secret gold"});
    CHECK(take_journal(stage.ada) == Lines{"not mine, secret "});
    CHECK(copy_of(stage.ada, stage.thing).rumour == 5);
    CHECK(copy_of(stage.bob, stage.thing).rumour == 0);

    stage.thing.secret = "LATER-SECRET";
    converge(stage.match);
    CHECK_FALSE(to_ada.heard("LATER-SECRET"));
}

TEST_CASE("A secret written in the tick of a handover and a destroy reaches only the new owner") {
    PairStage stage;
    const Wiretap to_ada(stage.ada);
    const Wiretap to_bob(stage.bob);
    stage.thing.set_owning_connection(&stage.bob.connection());
    stage.thing.secret = "LAST-SECRET";
    stage.thing.destroy();
    converge(stage.match);
    CHECK_FALSE(to_ada.heard("LAST-SECRET"));
    CHECK(to_bob.heard("LAST-SECRET"));
}

TEST_CASE("An owner who loses and regains an actor before any ack has its secret again") {
    PairStage stage;
    stage.thing.secret = "gold";
    stage.calm();
    stage.ada.to_server().hold();
    stage.thing.set_owning_connection(nullptr);
    stage.match.step();
    stage.thing.set_owning_connection(&stage.ada.connection());
    stage.step_and_lose();
    stage.ada.to_server().release_all();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"not mine, secret ", "mine, secret gold"});
}

TEST_CASE("Ownership and group are inherited down an owner chain, and follow a transfer") {
    PairStage stage;
    auto& middle = stage.match.world().spawn<Pebble>(&stage.thing);
    auto& leaf = stage.match.world().spawn<Thing>(&middle, [](Thing& each) {
        each.secret = "deep";
        each.plan = "flank";
    });
    stage.thing.set_group("red");
    stage.bob.connection().join_group("red");
    converge(stage.match);
    CHECK(copy_of(stage.ada, leaf).secret == "deep");
    CHECK(copy_of(stage.ada, leaf).plan == "");
    CHECK(copy_of(stage.bob, leaf).plan == "flank");

    stage.thing.set_owning_connection(&stage.bob.connection());
    stage.thing.set_group("blue");
    converge(stage.match);
    CHECK(copy_of(stage.ada, leaf).secret == "");
    CHECK(copy_of(stage.bob, leaf).is_locally_owned());
    CHECK(copy_of(stage.bob, leaf).plan == "");

    middle.destroy();
    converge(stage.match);
    CHECK_FALSE(copy_of(stage.bob, leaf).is_locally_owned());
}

TEST_CASE("An actor whose player leaves falls to the connection of its owner") {
    PairStage stage;
    auto& lent = stage.match.world().spawn<Thing>(&stage.thing, [](Thing& each) { each.secret = "back"; });
    lent.set_owning_connection(&stage.bob.connection());
    stage.calm();
    stage.bob.leave();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"mine, secret back"});
}

TEST_CASE("A conditional subobject comes and goes with the owner and with its visibility") {
    PairStage stage;
    auto& part = stage.thing.add_component<Part>([](Part& each) { each.text = "t"; });
    auto& tag = part.create_subobject<Tag>();
    stage.thing.set_subobject_visibility(part, Visibility::owner_only);
    stage.calm();
    CHECK(stage.bob.find(tag) == nullptr);

    stage.thing.set_owning_connection(&stage.bob.connection());
    converge(stage.match);
    CHECK(count_lines(take_journal(stage.ada), {"part irrelevant"}) == 1);
    CHECK(stage.ada.find(tag) == nullptr);
    CHECK(copy_of(stage.bob, part).text == "t");

    stage.thing.set_subobject_visibility(part, Visibility::skip_owner);
    converge(stage.match);
    CHECK(stage.ada.find(tag) != nullptr);
    CHECK(stage.bob.find(tag) == nullptr);
}

TEST_CASE("A hidden default component stays, with its class's defaults") {
    PairStage stage;
    auto& machine = stage.match.world().spawn<Machine>(&stage.thing);
    machine.set_subobject_visibility(*machine.motor, Visibility::owner_only);
    machine.motor->text = "humming";
    converge(stage.match);
    CHECK(copy_of(stage.bob, machine).motor->text == "");

    stage.thing.set_owning_connection(&stage.bob.connection());
    converge(stage.match);
    CHECK(copy_of(stage.bob, machine).motor->text == "humming");
    CHECK(copy_of(stage.ada, machine).motor->text == "");
}

TEST_CASE("A handover does not send again what everyone sees") {
    PairStage stage;
    stage.thing.label = std::string(50'000, 'l');
    stage.calm();
    const Wiretap to_bob(stage.bob);
    stage.thing.set_owning_connection(&stage.bob.connection());
    converge(stage.match);
    CHECK(to_bob.bytes() < 20);
}

}  // namespace visibility
