// Each test is a fault that sheaf-sim found in moves, joint sends or groups, cut down to its cause.

#include <sheaf/testing.hpp>

#include <catch.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace sim_tests::move_faults {

using sheaf::EndPlayReason;
using sheaf::Relevance;
using Events = std::vector<std::string>;

/// What the objects of one side have seen.
class Notebook : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Notebook, sheaf::EngineSubsystem);

public:
    std::vector<int> worths_in_calls;
    std::vector<std::size_t> nested_in_calls;
    std::vector<int> worths_at_creation;
    std::vector<int> created_by_last_creak;
    std::vector<EndPlayReason> ends;
    Events events;
    int notified_before_creation = 0;
    int creaks = 0;
};

class Gem : public sheaf::Object {
    SHEAF_CLASS(Gem, sheaf::Object);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::worth>("worth").on_rep<&Self::on_worth>();
        type.multicast_rpc<&Self::glint>("glint").reliable();
    }

public:
    sheaf::Replicated<int> worth;

    void glint() { find_subsystem<Notebook>()->worths_in_calls.push_back(worth); }

private:
    void on_created_from_replication() override {
        find_subsystem<Notebook>()->worths_at_creation.push_back(worth);
        is_created_ = true;
    }
    void on_worth() {
        if (!is_created_) ++find_subsystem<Notebook>()->notified_before_creation;
    }

    bool is_created_ = false;
};

class Lamp : public sheaf::Component {
    SHEAF_CLASS(Lamp, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
    void on_end_play(EndPlayReason reason) override { find_subsystem<Notebook>()->ends.push_back(reason); }
};

class Coffer : public sheaf::Actor {
    SHEAF_CLASS(Coffer, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::label>("label");
        type.property<&Self::prize>("prize");
        type.multicast_rpc<&Self::creak>("creak").reliable();
    }

public:
    sheaf::Replicated<std::string> label;
    sheaf::Replicated<sheaf::Ref<Gem>> prize;

    void creak() {
        Notebook& notebook = *find_subsystem<Notebook>();
        ++notebook.creaks;
        notebook.created_by_last_creak = notebook.worths_at_creation;
        for (const Gem* gem : inners<Gem>()) notebook.nested_in_calls.push_back(gem->inners().size());
    }
};

/// Notes its begin, its calls and its end under its tag.
class Spring : public sheaf::GameSubsystem {
    SHEAF_CLASS(Spring, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::tag>("tag");
        type.property<&Self::turns>("turns").on_rep<&Self::on_turns>();
        type.multicast_rpc<&Self::twang>("twang").reliable();
    }
    void on_turns() { note("wound "); }
    void on_init() override { note("init "); }
    void on_uninit() override { note("uninit "); }
    void note(const std::string& event) { find_subsystem<Notebook>()->events.push_back(event + tag.get()); }

public:
    sheaf::Replicated<std::string> tag;
    sheaf::Replicated<int> turns;

    void twang() { note(is_initialised() ? "twang " : "late twang "); }
};

/// The same for a Manager, which starts with a spring.
class Clock : public sheaf::Manager<Spring> {
    SHEAF_CLASS(Clock, sheaf::Manager<Spring>);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::tag>("tag");
        type.multicast_rpc<&Self::strike>("strike").reliable();
    }
    void on_begin_play() override { note("begin "); }
    void on_end_play(EndPlayReason /*reason*/) override { note("end "); }
    void note(const std::string& event) { find_subsystem<Notebook>()->events.push_back(event + tag.get()); }

public:
    sheaf::Replicated<std::string> tag;

    void strike() { note("strike "); }
    Spring& add_spring(const std::string& name) {
        Spring& spring = *add_subsystem<Spring>();
        spring.tag = name;
        return spring;
    }
};

class Dial : public sheaf::Component {
    SHEAF_CLASS(Dial, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::hour>("hour").on_rep<&Self::on_hour>();
        type.multicast_rpc<&Self::turn>("turn").reliable();
    }
    void on_hour() { find_subsystem<Notebook>()->events.push_back("hour " + std::to_string(hour)); }

public:
    sheaf::Replicated<int> hour;

    void turn() { find_subsystem<Notebook>()->events.emplace_back("turn"); }
};

class Safe : public Coffer {
    SHEAF_CLASS(Safe, Coffer);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.default_subobject<Dial>("Dial"); }
};

SHEAF_MODULE(coffers, module) {
    module.add<Notebook, Gem, Lamp, Coffer, Spring, Clock, Dial, Safe>();
}

struct Treasury {
    Treasury() { match.settle(); }

    void lose_packets(bool are_lost) { ada.set_link({.loss = are_lost ? 1.0 : 0.0}); }

    Coffer& spawn_hidden() const {
        auto& vault = match.world().spawn<Coffer>();
        vault.set_relevance(Relevance::owner_only());
        return vault;
    }
    Lamp& add_lamp() {
        auto& lamp = bag.add_component<Lamp>();
        match.settle();
        return lamp;
    }
    /// Without a spring.
    static Clock& add_clock(Coffer& coffer, const std::string& name) {
        auto& clock = coffer.add_component<Clock>();
        clock.tag = name;
        clock.remove_subsystem<Spring>();
        return clock;
    }
    /// What the client has seen since the last call, once all has arrived.
    Events events() {
        match.settle();
        return std::exchange(notebook.events, {});
    }

    sheaf::LevelDescription cellar{.name = "cellar", .package = "coffers"};
    sheaf::testing::Match match{{.modules = {coffers_module()}, .levels = {cellar}}};
    Coffer& bag = match.world().spawn<Coffer>();
    Coffer& chest = match.world().spawn<Coffer>();
    Gem& gem = bag.create_subobject<Gem>();
    sheaf::testing::MatchClient& ada = match.join("ada");
    Notebook& notebook = *ada.engine().subsystem<Notebook>();
};

TEST_CASE_METHOD(Treasury, "What was for the plain group and becomes public reaches a member of a named group alone") {
    bag.set_group("party", "red");
    ada.connection().join_group("red");
    bag.set_subobject_visibility(gem, sheaf::Visibility::group_only);
    match.settle();
    REQUIRE(ada.find(gem) == nullptr);
    bag.set_subobject_visibility(gem, sheaf::Visibility::everyone);
    match.settle();
    CHECK(ada.find(gem) != nullptr);
}

TEST_CASE_METHOD(Treasury, "A subobject that moves into an actor in its last tick has its inners in the last calls") {
    gem.create_subobject<Gem>();
    match.settle();
    gem.move_to(chest);
    chest.call<&Coffer::creak>();
    chest.destroy();
    match.settle();
    CHECK(notebook.nested_in_calls == std::vector<std::size_t>{1});
}

TEST_CASE_METHOD(Treasury, "A call on a subobject that only passes through an actor finds its values of then") {
    gem.move_to(chest);
    gem.worth = 7;
    gem.call<&Gem::glint>();
    gem.destroy();
    match.settle();
    CHECK(notebook.worths_in_calls == std::vector{7});
}

TEST_CASE_METHOD(Treasury, "The last bunch of a hidden actor does not take back a subobject that has moved out since") {
    const std::size_t label_size = GENERATE(0, 5000);
    lose_packets(true);
    gem.move_to(chest);
    chest.call<&Coffer::creak>();
    chest.set_relevance(Relevance::owner_only());
    match.step();
    gem.move_to(bag);
    bag.label = std::string(label_size, 'x');
    match.step();
    lose_packets(false);
    match.settle();
    CHECK(notebook.creaks == 1);
    CHECK(ada.find(gem) != nullptr);
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Treasury, "A close that goes in a joint does not cost the actor's next channel its last calls") {
    lose_packets(true);
    chest.set_relevance(Relevance::owner_only());
    match.step();
    chest.set_relevance(Relevance::always());
    chest.call<&Coffer::creak>();
    chest.set_relevance(Relevance::owner_only());
    bag.label = std::string(5000, 'x');
    match.world().send_together(bag, chest);
    match.step();
    lose_packets(false);
    match.settle();
    CHECK(notebook.creaks == 1);
}

TEST_CASE_METHOD(Treasury, "A destroyed subobject with a call begins after its outer, which has moved since") {
    Gem& outer = bag.create_subobject<Gem>();
    Gem& inner = outer.create_subobject<Gem>();
    inner.worth = 7;
    inner.call<&Gem::glint>();
    lose_packets(true);
    inner.destroy();
    match.step();
    outer.move_to(gem);
    match.step();
    lose_packets(false);
    match.settle();
    CHECK(notebook.worths_in_calls == std::vector{7});
    CHECK(notebook.worths_at_creation == std::vector{0, 0, 7});
}

TEST_CASE_METHOD(Treasury, "Calls on a subobject in two actors each run on the values that came with them") {
    const bool starts_in_bag = GENERATE(false, true);
    Gem& ruby = (starts_in_bag ? bag : chest).create_subobject<Gem>();
    ruby.worth = 1;
    ruby.call<&Gem::glint>();
    ruby.move_to(starts_in_bag ? chest : bag);
    ruby.worth = 2;
    ruby.call<&Gem::glint>();
    ruby.move_to(spawn_hidden());
    ruby.worth = 3;
    match.settle();
    std::ranges::sort(notebook.worths_in_calls);
    CHECK(notebook.worths_in_calls == std::vector{1, 2});
    CHECK(ada.find(ruby) == nullptr);
}

TEST_CASE_METHOD(Treasury, "An older copy does not overwrite a subobject that ends with the actor it has moved to") {
    Gem& ruby = bag.create_subobject<Gem>();
    ruby.worth = 1;
    ruby.call<&Gem::glint>();
    ruby.move_to(chest);
    ruby.worth = 2;
    ruby.call<&Gem::glint>();
    chest.call<&Coffer::creak>();
    chest.destroy();
    match.settle();
    CHECK(notebook.worths_in_calls == std::vector{2, 2});
    CHECK(notebook.nested_in_calls.size() == 1);
}

TEST_CASE_METHOD(Treasury, "A component that dies in an actor that no client ever gets ends as destroyed") {
    Lamp& lamp = add_lamp();
    auto& crate = match.world().spawn<Coffer>();
    lamp.move_to(crate);
    crate.destroy();
    match.settle();
    CHECK(notebook.ends == std::vector{EndPlayReason::destroyed});
}

TEST_CASE_METHOD(Treasury, "What outlives an outer that was destroyed out of sight is pending, and not gone") {
    Lamp& lamp = add_lamp();
    gem.move_to(lamp);
    chest.prize = &gem;
    match.settle();
    const sheaf::Ref<Gem> copy = ada.find(chest)->prize.get();
    Coffer& vault = spawn_hidden();
    lamp.move_to(vault);
    gem.move_to(vault);
    lamp.destroy();
    match.settle();
    REQUIRE(copy.get() == nullptr);
    gem.move_to(chest);
    match.settle();
    CHECK(copy.get() != nullptr);
}

TEST_CASE_METHOD(Treasury, "A component that dies in an actor whose open is yet to be sent ends as destroyed") {
    Lamp& lamp = add_lamp();
    // This puts the client's budget into debt for a while.
    ada.connection().set_bytes_per_second(500);
    chest.label = std::string(5000, 'x');
    match.step();
    match.step();
    lamp.move_to(match.world().spawn<Coffer>());
    bag.destroy();
    match.step();
    lamp.destroy();
    match.step();
    REQUIRE(notebook.ends.empty());
    ada.connection().set_bytes_per_second(1'000'000);
    match.settle();
    CHECK(notebook.ends == std::vector{EndPlayReason::destroyed});
}

TEST_CASE_METHOD(Treasury, "A component that has moved just before a travel ends with its world") {
    Lamp& lamp = add_lamp();
    lose_packets(true);
    lamp.move_to(chest);
    bag.destroy();
    match.step();
    match.game().travel(cellar);
    match.step();
    lose_packets(false);
    match.settle();
    CHECK(notebook.ends == std::vector{EndPlayReason::travel});
}

TEST_CASE_METHOD(Treasury, "An actor's subobjects begin before an end in another actor makes its calls run early") {
    Gem& inner = gem.create_subobject<Gem>();
    bag.create_subobject<Gem>().worth = 5;
    bag.call<&Coffer::creak>();
    inner.call<&Gem::glint>();
    inner.destroy();
    lose_packets(true);
    match.step();
    gem.move_to(chest);
    chest.create_subobject<Gem>();
    match.step();
    lose_packets(false);
    match.settle();
    CHECK(notebook.worths_in_calls.size() == 1);
    CHECK(std::ranges::count(notebook.created_by_last_creak, 5) == 1);
}

TEST_CASE_METHOD(Treasury, "What is inside a subobject that has moved and gone begins before it is notified") {
    Gem& pouch = bag.create_subobject<Gem>();
    Gem& locket = bag.create_subobject<Gem>();
    locket.move_to(pouch);
    Gem& ruby = locket.create_subobject<Gem>();
    ruby.worth = 7;
    ruby.call<&Gem::glint>();
    pouch.destroy();
    match.settle();
    CHECK(notebook.worths_in_calls == std::vector{7});
    CHECK(notebook.notified_before_creation == 0);
}

TEST_CASE_METHOD(Treasury, "A subsystem runs its calls before its uninit, though they follow one on what moves in") {
    Clock& left = add_clock(bag, "left");
    Clock& right = add_clock(bag, "right");
    events();
    Spring& mover = left.add_spring("mover");
    Spring& resident = right.add_spring("resident");
    mover.call<&Spring::twang>();
    resident.call<&Spring::twang>();
    right.remove_subsystem<Spring>();
    mover.move_to(right);
    CHECK(events() == Events{"init resident", "init mover", "twang mover", "twang resident", "uninit resident"});
    CHECK(ada.find(right)->subsystem<Spring>() == ada.find(mover));
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Treasury, "A subsystem runs its calls before its uninit, though a younger one moves into its place") {
    Clock& left = add_clock(bag, "left");
    Clock& right = add_clock(bag, "right");
    Spring& resident = right.add_spring("resident");
    events();
    Spring& mover = left.add_spring("mover");
    mover.call<&Spring::twang>();
    resident.call<&Spring::twang>();
    right.remove_subsystem<Spring>();
    mover.move_to(right);
    SECTION("and stays") {}
    SECTION("and their Manager moves away and back") {
        right.move_to(chest);
        right.move_to(bag);
    }
    CHECK(events() == Events{"init mover", "twang mover", "twang resident", "uninit resident"});
    CHECK(ada.find(right)->subsystem<Spring>() == ada.find(mover));
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Treasury, "A subsystem is notified and called before its successor begins in another actor's bunch") {
    Clock& clock = add_clock(bag, "clock");
    Spring& old = clock.add_spring("old");
    events();
    old.turns = 1;
    old.call<&Spring::twang>();
    clock.remove_subsystem<Spring>();
    clock.add_spring("new");
    lose_packets(true);
    match.step();
    clock.move_to(chest);
    // A closing bunch goes ahead of the other actor's.
    chest.destroy();
    lose_packets(false);
    CHECK(events() == Events{"wound old", "twang old", "uninit old", "init new", "end clock", "uninit new"});
}

TEST_CASE_METHOD(Treasury, "An actor's subobjects keep their order when an end in another actor makes its calls run") {
    Clock& old = add_clock(bag, "old");
    events();
    Gem& ruby = chest.create_subobject<Gem>();
    ruby.call<&Gem::glint>();
    bag.remove_component(old);
    add_clock(bag, "new").call<&Clock::strike>();
    ruby.move_to(bag);
    ruby.call<&Gem::glint>();
    ruby.destroy();
    // The chest's bunch comes first, and this begin waits for the end of its copy of the ruby.
    chest.create_subobject<Gem>();
    chest.destroy();
    CHECK(events() == Events{"end old", "begin new", "strike new"});
    CHECK(notebook.worths_in_calls.size() == 2);
}

TEST_CASE_METHOD(Treasury, "A call on what has ended does not bring the end of a replaced subsystem forward") {
    Clock& first = add_clock(bag, "first");
    Clock& second = add_clock(bag, "second");
    second.add_spring("old");
    events();
    bag.remove_component(first);
    second.remove_subsystem<Spring>();
    second.add_spring("new").call<&Spring::twang>();
    first.call<&Clock::strike>();
    CHECK(events() == Events{"end first", "uninit old", "init new", "twang new", "strike first"});
}

TEST_CASE_METHOD(Treasury,
                 "What was called and destroyed ends in the server's order, though its outer has moved since") {
    Clock& bystander = add_clock(bag, "bystander");
    Clock& mover = add_clock(bag, "mover");
    events();
    mover.add_spring("spring").call<&Spring::twang>();
    mover.remove_subsystem<Spring>();
    bag.remove_component(bystander);
    lose_packets(true);
    match.step();
    mover.move_to(chest);
    mover.move_to(bag);
    lose_packets(false);
    CHECK(events() == Events{"init spring", "twang spring", "uninit spring", "end bystander"});
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Treasury, "A subsystem that is sent for its calls comes before its successor in another actor") {
    Clock& clock = add_clock(bag, "clock");
    events();
    clock.add_spring("old").call<&Spring::twang>();
    clock.remove_subsystem<Spring>();
    clock.move_to(chest);
    clock.add_spring("new");
    // A closing bunch goes ahead of the other actor's.
    chest.destroy();
    CHECK(events() == Events{"init old", "twang old", "uninit old", "init new", "end clock", "uninit new"});
}

TEST_CASE_METHOD(Treasury, "A hidden default subobject keeps its defaults when it is sent again for calls that ran") {
    auto& safe = match.world().spawn<Safe>();
    Dial& dial = *safe.component<Dial>();
    dial.hour = 7;
    events();
    ada.to_server().hold();
    dial.call<&Dial::turn>();
    safe.set_subobject_visibility(dial, sheaf::Visibility::owner_only);
    match.step(2);
    REQUIRE(std::exchange(notebook.events, {}) == Events{"turn", "hour 0"});
    // The new call makes the close replace the bunch whose ack is held.
    safe.call<&Coffer::creak>();
    safe.set_relevance(Relevance::owner_only());
    match.step(2);
    ada.to_server().release_all();
    CHECK(events().empty());
    CHECK(notebook.creaks == 1);
}

}  // namespace sim_tests::move_faults
