#include "stage.hpp"

/// What ends in the very tick in which something else changes.
namespace endings {

using namespace sample;

class Rack : public sheaf::Component {
    SHEAF_CLASS(Rack, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().default_subobject<&Self::label>("Label");
    }

public:
    Ref<Tag> label;
};

class Shelf : public sheaf::Actor {
    SHEAF_CLASS(Shelf, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::load>("load");
        type.multicast_rpc<&Self::creak>("creak").reliable();
    }
    void on_end_play(sheaf::EndPlayReason /*reason*/) override { note(*this, "ended at " + std::to_string(load)); }

public:
    Replicated<int> load = 0;
    void creak() { note(*this, "creak"); }
};

/// Clears part of the yard as soon as it opens.
class Sweeper : public sheaf::Actor {
    SHEAF_CLASS(Sweeper, sheaf::Actor);
    void on_begin_play() override {
        if (engine().net_mode() == sheaf::NetMode::client) return;
        placed<Thing>(*world(), "Gate").destroy();
        placed<Machine>(*world(), "Pump").motor->destroy();
    }
};

SHEAF_MODULE(furniture, module) {
    module.add<Rack, Shelf, Sweeper>();
}

sheaf::testing::MatchOptions furnished() {
    sheaf::testing::MatchOptions chosen = options();
    chosen.modules.push_back(furniture_module());
    return chosen;
}

TEST_CASE("What a level loses in the tick of the travel to it is gone on clients") {
    sheaf::LevelDescription swept = yard();
    swept.name = "swept";
    swept.actors.push_back({"Sweeper", "Sweeper"});
    sheaf::testing::MatchOptions chosen = furnished();
    chosen.levels = {yard(), swept};
    Stage stage(chosen);

    stage.match.game().travel(swept);
    stage.match.step(2);
    stage.match.settle();

    REQUIRE(stage.ada.world().level().find_placed("Sweeper") != nullptr);
    CHECK(stage.ada.world().level().find_placed("Gate") == nullptr);
    CHECK(placed<Machine>(stage.ada.world(), "Pump").components<Part>().empty());
    CHECK(stage.match.differences() == Lines{});
}

TEST_CASE("An actor's last values arrive though its module is unloaded in the same tick") {
    Stage stage(furnished());
    auto& shelf = stage.match.world().spawn<Shelf>();
    stage.calm();

    shelf.load = 3;
    shelf.call<&Shelf::creak>();
    shelf.destroy();
    stage.match.engine().unload_module("furniture");
    stage.match.step(10);

    CHECK(take_journal(stage.ada) == Lines{"creak", "ended at 3"});
}

TEST_CASE("A player who left a group does not get its last values") {
    Stage stage(in_the_yard());
    stage.thing.set_group("red");
    stage.ada.connection().join_group("red");
    stage.calm();
    const Wiretap wire(stage.ada);

    stage.ada.connection().leave_group("red");
    stage.thing.plan = "attack at dawn";
    stage.thing.label = "last words";
    SECTION("of a destroyed actor") {
        stage.thing.destroy();
    }
    SECTION("of an actor that ends with its world") {
        stage.thing.call<&Thing::ping>(1);
        stage.match.game().travel(yard());
    }
    stage.match.step(2);
    converge(stage.match);

    CHECK(wire.heard("last words"));
    CHECK_FALSE(wire.heard("attack at dawn"));
}

TEST_CASE("One client's last bunch of an actor leaves nothing stale for another's") {
    Stage stage(furnished());
    MatchClient& bob = stage.match.join("bob");
    for (MatchClient* client : stage.match.clients()) client->connection().join_group("red");
    stage.calm();

    // Neither acks the open, so both need the same content.
    for (MatchClient* client : stage.match.clients()) client->to_client().hold();
    auto& shelf = stage.match.world().spawn<Shelf>();
    shelf.set_group("red");
    shelf.set_relevance(sheaf::Relevance::group());
    auto& rack = shelf.add_component<Rack>();
    rack.label->destroy();
    stage.match.step();

    shelf.call<&Shelf::creak>();
    rack.destroy();
    stage.ada.connection().leave_group("red");
    stage.match.step();
    for (MatchClient* client : stage.match.clients()) client->to_client().release_all();
    converge(stage.match);

    CHECK(count_lines(take_journal(stage.ada), {"creak"}) == 1);
    CHECK(copy_of(bob, shelf).components<Rack>().empty());
}

}  // namespace endings
