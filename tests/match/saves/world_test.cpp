#include "realm.hpp"

#include <temp_folder.hpp>

namespace saves::world_test {

using Values = std::vector<int>;

TEST_CASE("subsystems of every lifetime have their saved values before their init") {
    Rig rig(realm());
    rig->game().subsystem<Ledger>()->value = 1;
    rig.world().subsystem<Weather>()->value = 2;
    rig.only<Realm>().component<Perks>()->subsystem<Speed>()->value = 3;
    Door& gate = rig.placed<Door>("gate");
    gate.value = 4;
    gate.lock->value = 5;
    gate.perks->subsystem<Speed>()->value = 6;
    gate.perks->add_subsystem<Luck>()->value = 7;
    gate.knocks = 8;

    for (int start = 2; start <= 4; ++start) {
        rig.restart();
        CHECK(journal(rig.world()) ==
              Lines{"Ledger 1", "Weather 2", "Speed 3", "Door 4", "Lock 5", "Speed 6", "Luck 7", "rock", "pebble"});
        CHECK(rig->engine().subsystem<Journal>()->starts == start);
        CHECK(rig.placed<Door>("gate").knocks == 0);
        CHECK(rig.placed<Door>("gate").is_restored());
        CHECK(rig.placed<Door>("gate").perks->subsystem<Luck>()->inners<Charm>().size() == 1);
        CHECK(rig.only<Realm>().components<Perks>().size() == 1);
        rig.check_visitor_agrees();
    }
}

TEST_CASE("a spawned actor comes back with its transform, its owner and its initial-only values") {
    Rig rig(realm());
    auto& first = rig.world().spawn<Crate>([](Crate& crate) { crate.serial = 77; });
    first.location = sheaf::Vec3(1.0F / 3, 2, 3);
    first.rotation = sheaf::Rotator{0.001F, 2, 3};
    first.scale = sheaf::Vec3(2);
    first.velocity = sheaf::Vec3(0.0001F);
    first.set_owner(&add_crate(rig.world().level(), 2, &rig.placed<Rock>("rock")));
    rig.world().spawn<Rock>();
    rig.check_visitor_agrees();

    rig.restart();
    const std::vector<Crate*> crates = rig.world().actors<Crate>();
    REQUIRE(values_of(crates) == Values{0, 2});
    CHECK(crates[0]->location.get() == sheaf::Vec3(1.0F / 3, 2, 3));
    CHECK(crates[0]->rotation.get().pitch == 0.001F);
    CHECK(crates[0]->scale.get() == sheaf::Vec3(2));
    CHECK(crates[0]->velocity.get() == sheaf::Vec3(0.0001F));
    CHECK(crates[0]->serial == 77);
    CHECK(crates[0]->owner() == crates[1]);
    CHECK(crates[1]->owner() == &rig.placed<Rock>("rock"));
    CHECK(rig.world().actors<Rock>().size() == 2);
    rig.check_visitor_agrees();
    CHECK_THROWS(crates[0]->serial = 1);
}

TEST_CASE("subobjects keep their order, and are saved where they have moved") {
    Rig rig(realm());
    Door& gate = rig.placed<Door>("gate");
    Crate& crate = add_crate(rig.world().level(), 0);
    Rock& unsaved = rig.world().spawn<Rock>();
    Item& first = add_item(gate, 1);
    Item& second = add_item(gate, 2);
    Item& third = add_item(crate, 3);
    Item& fourth = add_item(unsaved, 4);
    add_item(second, 20);
    add_item(third, 30);
    crate.add_component<SavedPerks>().subsystem<Speed>()->value = 9;
    rig.save();
    first.move_to(crate);
    first.move_to(gate);
    third.move_to(unsaved);
    fourth.move_to(*rig.placed<Rock>("rock").bag);

    rig.restart();
    CHECK(items_in(rig.placed<Door>("gate")) == Values{2, 1});
    CHECK(items_in(*rig.placed<Door>("gate").find_inner<Item>()) == Values{20});
    CHECK(items_in(rig.only<Crate>()).empty());
    CHECK(items_in(*rig.placed<Rock>("rock").bag) == Values{4});
    CHECK(rig.only<Crate>().component<SavedPerks>()->subsystem<Speed>()->value == 9);
    CHECK(rig.count_records("Item") == 4);
    rig.check_visitor_agrees();
}

TEST_CASE("who may see an object is the same after a restart") {
    Rig rig(realm());
    Crate& secret = add_crate(rig.world().level(), 1);
    Crate& shadow = add_crate(rig.world().level(), 2);
    Crate& open = add_crate(rig.world().level(), 3);
    Item& for_party = add_item(open, 1);
    Item& withheld = add_item(open, 2);
    add_item(open, 3);
    rig.save();
    secret.set_group("red");
    secret.set_relevance(sheaf::Relevance::group() | sheaf::Relevance::within(5));
    secret.location = sheaf::Vec3(100);
    shadow.tie_relevance_to(secret);
    open.set_group("party", "seven");
    open.set_subobject_visibility(for_party, sheaf::GroupOnly("party"));
    open.remove_replicated_subobject(withheld);

    rig.restart();
    MatchClient& ada = rig.join("ada");
    REQUIRE(values_of(ada.world().actors<Crate>()) == Values{3});
    CHECK(items_in(*ada.world().find_actor<Crate>()) == Values{3});
    ada.connection().join_group("red");
    ada.connection().join_group("seven");
    rig.check_sound();
    CHECK(ada.world().actors<Crate>().size() == 3);
    CHECK(items_in(*ada.world().find_actor<Crate>()) == Values{3, 1});
    CHECK(items_in(*rig.world().actors<Crate>().back()) == Values{1, 2, 3});
}

TEST_CASE("references of all kinds come back, and those to what is gone are null") {
    Rig rig(realm());
    Crate& first = add_crate(rig.world().level(), 1);
    Crate& second = add_crate(rig.world().level(), 2);
    Crate& doomed = add_crate(rig.world().level(), 3);
    Item& item = add_item(second, 4);
    first.link = Ref(second);
    second.link = Ref(first);
    item.link = Ref(item);
    rig->game().subsystem<Ledger>()->link = Ref(item);
    first.links = {Ref(item),   Ref(rig.placed<Rock>("pebble")), rig.placed<Rock>("rock").bag,
                   Ref(doomed), Ref(rig.world().spawn<Rock>()),  Ref(rig->game().subsystem<Ledger>()),
                   nullptr,     Ref(rig.only<Realm>())};
    rig.world().subsystem<Weather>()->watched = const_cast<sheaf::Class*>(&rig->engine().class_of<Rock>());
    rig.save();
    doomed.destroy();

    for (int start = 0; start < 2; ++start) {
        rig.restart();
        const std::vector<Crate*> crates = rig.world().actors<Crate>();
        REQUIRE(crates.size() == 2);
        auto* restored = crates[1]->find_inner<Item>();
        CHECK(crates[0]->link.get() == crates[1]);
        CHECK(crates[1]->link.get() == crates[0]);
        CHECK(restored->link.get() == restored);
        CHECK(rig->game().subsystem<Ledger>()->link.get() == restored);
        CHECK(rig.world().subsystem<Weather>()->watched == &rig->engine().class_of<Rock>());
        std::vector<sheaf::Object*> targets;
        for (const Ref<sheaf::Object>& each : crates[0]->links) targets.push_back(each.get());
        CHECK(targets == std::vector<sheaf::Object*>{restored, &rig.placed<Rock>("pebble"),
                                                     rig.placed<Rock>("rock").bag.get(), nullptr, nullptr,
                                                     rig->game().subsystem<Ledger>(), nullptr, &rig.only<Realm>()});
        rig.check_visitor_agrees();
    }
}

TEST_CASE("destroyed placed actors and default subobjects never begin play again") {
    Rig rig(realm());
    add_crate(rig.world().level(), 1).lock->destroy();
    rig.placed<Rock>("rock").destroy();
    rig.placed<Rock>("pebble").bag->destroy();
    rig.placed<Door>("gate").lock->destroy();
    const std::size_t records = rig.records().size();

    for (int start = 0; start < 3; ++start) {
        rig.restart();
        CHECK(journal(rig.world()) ==
              Lines{"Ledger 0", "Weather 0", "Speed 0", "Door 0", "Speed 0", "pebble", "Crate 1"});
        CHECK(rig.world().level().find_placed("rock") == nullptr);
        CHECK(!rig.placed<Rock>("pebble").bag);
        CHECK(rig.save() <= 3);
        CHECK(rig.records().size() == records);
    }
    MatchClient& ada = rig.join("ada");
    rig.check_sound();
    CHECK(ada.world().actors<Rock>().size() == 1);
    CHECK(!ada.world().find_actor<Rock>()->bag);
    CHECK(!ada.world().find_actor<Door>()->lock);
    CHECK(!ada.world().find_actor<Crate>()->lock);
}

/// It has no saved member, and its begin of play makes one of everything.
class Camp : public sheaf::Actor {
    SHEAF_CLASS(Camp, sheaf::Actor);
    void on_begin_play() override {
        if (!has_authority()) return;
        if (!is_restored()) world()->spawn<Crate>();
        sword = world()->spawn<Sword>(this, [](Sword& made) {
            made.value = 1;
            add_item(made, 2);
        });
        for (Ref<Rock>& each : rocks) each = world()->spawn<Rock>();
        cave = world()->add_level("cave");
    }

public:
    Ref<Sword> sword;
    std::array<Ref<Rock>, 3> rocks;
    Ref<sheaf::Level> cave;
};

class Smith : public sheaf::Actor {
    SHEAF_CLASS(Smith, sheaf::Actor);
    void on_begin_play() override {
        if (has_authority()) world()->spawn<Sword>(this);
    }
};

class Empire : public Realm {
    SHEAF_CLASS(Empire, Realm);
};

SHEAF_MODULE(camping, module) {
    add_realm_classes(module);
    module.add<Camp, Smith, Empire>();
}

TEST_CASE("what the actors of an added level spawn as they begin comes back with it") {
    MatchOptions options = realm();
    options.modules = {camping_module()};
    options.levels.push_back({.name = "forge", .actors = {{"smith", "Smith"}}});
    Rig rig(options);
    for (const int value : {1, 2}) rig.world().add_level("forge").find_inner<Sword>()->value = value;
    rig.save();
    rig.check_sound();
    for (int start = 0; start < 2; ++start) {
        rig.restart();
        CHECK(values_of(rig.world().actors<Sword>()) == Values{1, 2});
    }
}

TEST_CASE("a saved game state takes the subclass that the game mode has come to name") {
    Rig rig(realm());
    rig.only<Realm>().component<Perks>()->subsystem<Speed>()->value = 3;
    rig.options.levels.front().actors.front().configure = [](sheaf::Actor& rules) {
        static_cast<Rules&>(rules).game_state_class.set<Empire>();
    };
    rig.restart_with(camping_module());
    CHECK(rig.only<Realm>().is_a<Empire>());
    CHECK(rig.only<Realm>().component<Perks>()->subsystem<Speed>()->value == 3);
    rig.check_visitor_agrees();
}

TEST_CASE("what an init creates is there once, however often the server restarts") {
    MatchOptions options = realm();
    options.modules = {camping_module()};
    options.levels.front().actors.push_back({"camp", "Camp"});
    Rig rig(options);
    rig.only<Sword>().value = 5;
    rig.only<Sword>().link = rig.only<Camp>().rocks[1];
    rig.only<Sword>().find_inner<Item>()->value = 6;
    sheaf::cast<Door>(rig.only<Camp>().cave->find_placed("hatch"))->value = 7;
    const std::size_t records = rig.records().size();

    for (int start = 0; start < 3; ++start) {
        rig.restart();
        const Camp& camp = rig.only<Camp>();
        CHECK(rig.world().actors<Crate>().size() == 1);
        CHECK(camp.sword == &rig.only<Sword>());
        CHECK(camp.sword->value == 5);
        CHECK(camp.sword->owner() == &camp);
        CHECK(camp.sword->link.get() == camp.rocks[1].get());
        CHECK(items_in(*camp.sword) == Values{6});
        CHECK(rig.world().levels().size() == 2);
        CHECK(sheaf::cast<Door>(camp.cave->find_placed("hatch"))->value == 7);
        CHECK(rig.world().actors<Rock>().size() == 6);
        CHECK(rig.records().size() == records);
    }
    rig.check_visitor_agrees();
}

TEST_CASE("game time goes on, for the engine, the world and clients") {
    Rig rig(realm());
    rig->step(20);
    rig.travel("field");
    rig->step(300);
    const sheaf::Seconds engine_time = rig->engine().time();
    const sheaf::Seconds world_time = rig.world().time();

    rig.restart();
    CHECK(rig->engine().time() == engine_time);
    CHECK_THAT(rig.world().time().count(), WithinAbs(world_time.count(), 1e-9));
    const MatchClient& ada = rig.join("ada");
    rig->step(30);
    CHECK_THAT(ada.engine().server_time().count(), WithinAbs(rig->engine().time().count(), 0.2));
}

TEST_CASE("active features come back with the values of what they added, and a missing one is kept") {
    const support::TempFolder content;
    const std::string feature = R"(format = 1
        [[action]]
        class = "AddComponent"
        actor = "Door"
        component = "Lock"
        [[action]]
        class = "AddSubsystem"
        manager = "Perks"
        subsystem = "Luck")";
    content.write("features/fortune.toml", feature);
    MatchOptions options = realm();
    options.content_dirs = {content.root()};
    Rig rig(options);
    const auto features = [&] { return rig->game().subsystem<sheaf::FeatureManager>(); };
    const auto luck = [&] { return rig.placed<Door>("gate").perks->subsystem<Luck>(); };
    REQUIRE(features()->activate("fortune"));
    rig.placed<Door>("gate").components<Lock>().back()->value = 3;
    luck()->value = 4;
    luck()->find_inner<Charm>()->value = 5;

    SECTION("at once") {
        rig.restart();
    }
    SECTION("after starts without it") {
        std::filesystem::remove(content.path("features/fortune.toml"));
        rig.restart();
        rig.restart();
        CHECK(rig->has_logged("fortune"));
        CHECK(luck() == nullptr);
        content.write("features/fortune.toml", feature);
        rig.restart();
    }
    SECTION("when it is activated late") {
        std::filesystem::remove(content.path("features/fortune.toml"));
        rig.restart();
        content.write("features/fortune.toml", feature);
        REQUIRE(features()->activate("fortune"));
        CHECK(values_of(luck()->inners<Charm>()) == Values{5});
        rig.restart();
    }
    CHECK(features()->active_features() == Lines{"fortune"});
    CHECK(values_of(rig.placed<Door>("gate").components<Lock>()) == Values{0, 3});
    CHECK(std::ranges::count(journal(rig.world()), "Lock 3") == 1);
    CHECK(std::ranges::count(journal(rig.world()), "Luck 4") == 1);
    CHECK(values_of(luck()->inners<Charm>()) == Values{5});
    rig.check_visitor_agrees();

    REQUIRE(features()->deactivate("fortune"));
    rig.restart();
    CHECK(features()->active_features().empty());
    CHECK(luck() == nullptr);
}

TEST_CASE("added levels come back with their names, groups and actors, and removed ones leave nothing") {
    Rig rig(realm());
    const std::size_t records = rig.records().size();
    sheaf::Level& first = rig.world().add_level("cave", {.group = "red"});
    sheaf::Level& second = rig.world().add_level("cave");
    first.find_placed("boulder")->destroy();
    sheaf::cast<Door>(second.find_placed("hatch"))->value = 2;
    Crate& crate = add_crate(rig.world().level(), 3);
    rig.save();
    crate.move_to(second);

    rig.restart();
    REQUIRE(rig.world().levels().size() == 3);
    CHECK(rig.world().find_level("cave")->group() == "red");
    CHECK(rig.world().find_level("cave")->find_placed("boulder") == nullptr);
    CHECK(sheaf::cast<Door>(rig.world().find_level("cave_2")->find_placed("hatch"))->value == 2);
    CHECK(rig.only<Crate>().outer() == rig.world().find_level("cave_2"));
    rig.world().remove_level(*rig.world().find_level("cave"));
    rig.world().remove_level(*rig.world().find_level("cave_2"));
    CHECK(rig.records().size() == records);
}

TEST_CASE("a placed actor that has moved to another level comes back there, and only there") {
    Rig rig(realm());
    rig.placed<Door>("gate").value = 4;
    rig.placed<Door>("gate").lock->destroy();
    rig.save();
    rig.placed<Door>("gate").move_to(rig.world().add_level("cave"));
    for (int start = 0; start < 2; ++start) {
        rig.restart();
        CHECK(rig.world().level().inners<Door>().empty());
        REQUIRE(values_of(rig.world().find_level("cave")->inners<Door>()) == Values{0, 4});
        CHECK(!rig.world().actors<Door>().back()->lock);
        rig.check_visitor_agrees();
    }
}

TEST_CASE("each level's world waits in the save, and a restart resumes where the game was") {
    Rig rig(realm());
    rig.join("ada");
    rig.placed<Door>("gate").value = 1;
    rig->game().subsystem<Ledger>()->link = Ref(add_crate(rig.world().level(), 2));
    add_item(rig.world().spawn<Banner>(), 3);
    rig.world().add_level("cave");
    rig->game().world_closing.subscribe(rig.world(), [&](sheaf::World&) { rig.placed<Rock>("rock").destroy(); });
    rig.travel("field");
    CHECK(rig.placed<Door>("gate").value == 0);
    CHECK(!rig->game().subsystem<Ledger>()->link.get());
    rig.placed<Door>("gate").value = 4;

    SECTION("with no save in between") {}
    SECTION("with one") {
        rig.save();
    }
    SECTION("with a restart") {
        rig.restart();
        CHECK(rig.world().level().name() == "field");
        rig.join("ada");
    }
    rig.travel("town");
    CHECK(rig.placed<Door>("gate").value == 1);
    CHECK(rig.only<Crate>().value == 2);
    CHECK(rig->game().subsystem<Ledger>()->link.get() == &rig.only<Crate>());
    CHECK(items_in(rig.only<Banner>()) == Values{3});
    CHECK(rig.world().levels().size() == 2);
    CHECK(rig.world().level().find_placed("rock") == nullptr);
    rig.check_sound();
    rig.travel("field");
    CHECK(rig.placed<Door>("gate").value == 4);
    CHECK(rig.count_records("Banner") == 1);
}

TEST_CASE("saved members that no save can bring back get a warning that names the class to mark") {
    Rig rig(realm());
    add_item(rig.world().spawn<Rock>(), 1);
    rig.save();
    CHECK(rig.warnings() == Lines{});
    rig.world().spawn<Sword>();
    rig.placed<Rock>("rock").add_component<Perks>();
    rig.save();
    CHECK(rig->has_logged("no save brings back a Sword that gameplay creates; add type.saved()"));
    CHECK(rig->has_logged("Speed: it has saved members, but no save brings back a Perks"));
}

TEST_CASE("a save writes what has changed, and keeps nothing of what is destroyed") {
    Rig rig(realm());
    const std::size_t empty = rig.records().size();
    for (int index = 0; index < 300; ++index) add_item(add_crate(rig.world().level(), index), index);
    CHECK(rig.save() >= 900);
    // The header and the world's time.
    const std::size_t idle = rig.save();
    CHECK(idle <= 2);

    for (int round = 0; round < 2; ++round) {
        const std::vector<Crate*> crates = rig.world().actors<Crate>();
        for (std::size_t index = 0; index < 10; ++index) {
            crates[index]->value += 1;
            crates[index]->location += sheaf::Vec3(1);
        }
        rig.placed<Door>("gate").knocks += 1;
        CHECK(rig.save() == idle + 10);
        rig.restart();
        // The journal counts the starts.
        CHECK(rig.save() == idle + 1);
    }
    for (Crate* each : rig.world().actors<Crate>()) each->destroy();
    CHECK(rig.records().size() == empty);
}

}  // namespace saves::world_test
