#include "stage.hpp"

#include <sheaf/serialize.hpp>

namespace references {

using namespace sample;
using sheaf::RefState;

RefState state_on(const MatchClient& client, const Thing& holder) {
    return copy_of(client, holder).target.state();
}

TEST_CASE("A reference whose target is delayed is pending, and then resolves with one notification") {
    Match match(options());
    auto& holder = match.world().spawn<Thing>();
    // Large, so that it comes in parts after the holder.
    auto& target = match.world().spawn<Pebble>([](Pebble& pebble) { pebble.cargo = std::string(100'000, 'c'); });
    holder.target = Ref<sheaf::Object>(target);
    const MatchClient& late = match.join("late");
    REQUIRE(match.step_until([&] { return late.find(holder) != nullptr; }));

    const Ref<sheaf::Object> kept = late.find(holder)->target;
    CHECK(kept.state() == RefState::pending);
    CHECK(take_journal(late) == Lines{"begin at x 0"});
    converge(match);
    CHECK(kept.get() == late.find(target));
    CHECK(take_journal(late) == Lines{"target Pebble"});
    CHECK(count_lines(late.trace(), {"reference_resolved"}) == 1);
}

TEST_CASE("Actors that refer to one another both find it at begin of play") {
    Stage stage;
    auto& first = stage.match.world().spawn<Thing>();
    auto& second = stage.match.world().spawn<Thing>();
    first.target = Ref<sheaf::Object>(second);
    second.target = Ref<sheaf::Object>(first);
    Lines at_begin;
    const auto watch = stage.ada.world().actor_began_play.subscribe(
        [&](sheaf::Actor& actor) { at_begin.push_back(static_cast<Thing&>(actor).target->name()); });
    converge(stage.match);
    CHECK(at_begin == Lines{second.name(), first.name()});
    CHECK(count_lines(take_journal(stage.ada), {"target Thing"}) == 2);
}

TEST_CASE("A reference reaches subobjects, subsystems, classes and placed objects") {
    Stage stage(in_the_yard());
    const sheaf::World& world = stage.match.world();
    const std::vector<sheaf::Object*> targets{
        &stage.thing.add_component<Part>(), placed<Umpire>(world, "Judge").subsystem<Score>(),
        const_cast<sheaf::Class*>(&stage.match.engine().class_of<Hud>()), &placed<Thing>(world, "Gate"),
        placed<Machine>(world, "Pump").paint.get()};
    for (sheaf::Object* target : targets) {
        stage.thing.target = Ref(target);
        converge(stage.match);
        CHECK(copy_of(stage.ada, stage.thing).target->path() == target->path());
    }
    stage.thing.target = Ref<sheaf::Object>(stage.thing.add_component<LocalPart>());
    converge(stage.match);
    CHECK(state_on(stage.ada, stage.thing) == RefState::null);
}

TEST_CASE("A reference follows a target that leaves relevance and returns") {
    Stage stage;
    auto& target = stage.match.world().spawn<Pebble>();
    stage.thing.target = Ref<sheaf::Object>(target);
    stage.calm();
    target.set_relevance(sheaf::Relevance::owner_only());
    converge(stage.match);
    target.set_relevance(sheaf::Relevance::always());
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"target pending", "target Pebble"});
}

TEST_CASE("A reference to a destroyed object ends as gone, even on a client that never saw it") {
    Stage stage;
    const MatchClient& bob = stage.match.join("bob");
    auto& target = stage.match.world().spawn<Pebble>();
    target.set_relevance(sheaf::Relevance::owner_only());
    target.set_owning_connection(&stage.ada.connection());
    stage.thing.target = Ref<sheaf::Object>(target);
    stage.calm();
    CHECK(state_on(bob, stage.thing) == RefState::pending);

    target.destroy();
    converge(stage.match);
    CHECK(state_on(stage.ada, stage.thing) == RefState::gone);
    CHECK(state_on(bob, stage.thing) == RefState::gone);
    CHECK(take_journal(stage.ada) == Lines{"target gone"});
    CHECK(take_journal(bob) == Lines{});
}

TEST_CASE("A hidden placed target's path is not exported until it is shown") {
    Stage stage(in_the_yard());
    auto& pump = placed<Machine>(stage.match.world(), "Pump");
    pump.set_relevance(sheaf::Relevance::group());
    pump.set_group("crew");
    const bool is_inner = GENERATE(false, true);
    const Wiretap tap(stage.ada);
    stage.thing.target = is_inner ? Ref<sheaf::Object>(pump.paint) : Ref<sheaf::Object>(pump);
    converge(stage.match);
    CHECK(state_on(stage.ada, stage.thing) == RefState::pending);
    CHECK_FALSE(tap.heard("Pump"));

    stage.ada.connection().join_group("crew");
    converge(stage.match);
    CHECK(state_on(stage.ada, stage.thing) == RefState::resolved);
    CHECK(tap.heard("Pump"));
}

TEST_CASE("A call's argument finds a target that was spawned in the same tick") {
    Stage stage;
    stage.thing.call<&Thing::point_at>(stage.match.world().spawn<Pebble>());
    auto& doomed = stage.match.world().spawn<Pebble>();
    stage.thing.call<&Thing::point_at>(doomed);
    doomed.destroy();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"point at Pebble", "point at gone"});
}

TEST_CASE("A reference outlives its client") {
    Ref<sheaf::Object> kept;
    {
        Stage stage;
        stage.thing.target = Ref<sheaf::Object>(stage.thing);
        stage.calm();
        kept = copy_of(stage.ada, stage.thing).target;
        REQUIRE(kept);
    }
    CHECK(kept.state() == RefState::gone);
}

struct Seat {
    int number = 0;
    Ref<Pebble> sitter;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(number, sitter);
    }
};

class Bench : public sheaf::Actor {
    SHEAF_CLASS(Bench, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::seats>("seats").on_added<&Self::on_added>().on_changed<&Self::on_changed>();
    }
    void on_added(const Seat& seat) {
        note(*this, "seat " + std::to_string(seat.number) + (seat.sitter ? " taken" : " empty"));
    }
    void on_changed(const Seat& seat, const Seat& /*previous*/) { on_added(seat); }

public:
    sheaf::ReplicatedArray<Seat> seats;
};

SHEAF_MODULE(benches, module) {
    module.add<Bench>();
}

TEST_CASE("A reference in a struct in a container resolves and ends, and only its element is told") {
    Stage stage({.modules = {game_module(), benches_module()}});
    auto& bench = stage.match.world().spawn<Bench>();
    auto& shown = stage.match.world().spawn<Pebble>();
    auto& hidden = stage.match.world().spawn<Pebble>();
    hidden.set_relevance(sheaf::Relevance::owner_only());
    bench.seats.assign({{1, shown}, {2, hidden}});
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"seat 1 taken", "seat 2 empty"});

    hidden.set_relevance(sheaf::Relevance::always());
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"seat 2 taken"});

    shown.destroy();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"seat 1 empty"});
    CHECK(copy_of(stage.ada, bench).seats[0].sitter.state() == RefState::gone);
}

}  // namespace references
