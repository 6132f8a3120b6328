// Each test is a fault that sheaf-sim found in moves, joint sends or groups, cut down to its cause.

#include <sheaf/testing.hpp>

#include <catch.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace sim_tests::move_faults {

using sheaf::EndPlayReason;
using sheaf::Relevance;

/// What the objects of one side have seen.
class Notebook : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Notebook, sheaf::EngineSubsystem);

public:
    std::vector<int> worths_in_calls;
    std::vector<std::size_t> nested_in_calls;
    std::vector<int> worths_at_creation;
    std::vector<int> created_by_last_creak;
    std::vector<EndPlayReason> ends;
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

SHEAF_MODULE(coffers, module) {
    module.add<Notebook, Gem, Lamp, Coffer>();
}

struct Treasury {
    Treasury() { match.settle(); }

    void lose_packets(bool are_lost) { ada.set_link({.loss = are_lost ? 1.0 : 0.0}); }

    Coffer& spawn_hidden() {
        auto& vault = match.world().spawn<Coffer>();
        vault.set_relevance(Relevance::owner_only());
        return vault;
    }
    Lamp& add_lamp() {
        auto& lamp = bag.add_component<Lamp>();
        match.settle();
        return lamp;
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

}  // namespace sim_tests::move_faults
