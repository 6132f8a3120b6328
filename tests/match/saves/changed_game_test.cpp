#include "rig.hpp"

#include <sheaf/serialize.hpp>

namespace saves::changed_game_test {

namespace first {

struct Slot {
    int count = 0;
    std::string spell;

    bool operator==(const Slot&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(count), CEREAL_NVP(spell));
    }
};

class Gem : public sheaf::Object {
    SHEAF_CLASS(Gem, sheaf::Object);
    static void describe(ClassBuilder<Self>& type) { type.saved().property<&Self::carats>("carats").saved(); }

public:
    Replicated<int> carats = 0;
};

class Chest : public sheaf::Actor {
    SHEAF_CLASS(Chest, sheaf::Actor);
    static void describe(ClassBuilder<Self>& type) {
        type.replicated().saved();
        type.property<&Self::gold>("gold").saved();
        type.property<&Self::age>("age").saved();
        type.property<&Self::label>("label").saved();
        type.property<&Self::slots>("slots").saved();
        type.field<&Self::best>("best").saved().field<&Self::gem>("gem").saved().field<&Self::kind>("kind").saved();
    }

public:
    Replicated<int> gold = 0;
    Replicated<int> age = 0;
    Replicated<std::string> label;
    sheaf::ReplicatedArray<Slot> slots;
    Slot best;
    Ref<Object> gem;
    sheaf::SubclassOf<Actor> kind;
};

SHEAF_MODULE(chests, module) {
    module.add<Gem, Chest>();
}

}  // namespace first

// It has no `Gem`, no `age` and no `spell`. `gold` is wider, `label` is a number, and `weight` is new.
namespace second {

struct Slot {
    int count = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(count));
    }
};

class Chest : public sheaf::Actor {
    SHEAF_CLASS(Chest, sheaf::Actor);
    static void describe(ClassBuilder<Self>& type) {
        type.replicated().saved();
        type.property<&Self::weight>("weight").saved();
        type.property<&Self::slots>("slots").saved();
        type.property<&Self::label>("label").saved();
        type.property<&Self::gold>("gold").saved();
        type.field<&Self::best>("best").saved().field<&Self::gem>("gem").saved();
    }

public:
    Replicated<int> weight = 7;
    sheaf::ReplicatedArray<Slot> slots;
    Replicated<int> label = -1;
    Replicated<std::optional<double>> gold;
    Slot best;
    Ref<Object> gem;
};

SHEAF_MODULE(chests, module) {
    module.add<Chest>();
}

}  // namespace second

// The class and `gold` have new names, and `label` and `age` have migrations.
namespace third {

class Coffer : public sheaf::Actor {
    SHEAF_CLASS(Coffer, sheaf::Actor);
    static void describe(ClassBuilder<Self>& type) {
        type.replicated().saved().renamed_from("Chest");
        type.property<&Self::coins>("coins").saved().renamed_from("gold");
        type.property<&Self::label>("label").saved();
        type.field<&Self::sort>("sort").saved().renamed_from("kind");
        type.migrate<&Self::measure_label>("label").migrate<&Self::pay_interest>("age");
    }
    void measure_label(const std::string& old) { label = static_cast<int>(old.size()); }
    void pay_interest(const int& age) { coins += age; }

public:
    Replicated<int> coins = 0;
    Replicated<int> label = 0;
    sheaf::SubclassOf<Actor> sort;
};

SHEAF_MODULE(chests, module) {
    module.add<first::Gem, Coffer>();
}

}  // namespace third

struct Treasure {
    Treasure() {
        auto& chest = rig.world().spawn<first::Chest>();
        chest.gold = 100;
        chest.age = 5;
        chest.label = "loot";
        chest.slots = {{1, "fire"}, {2, "ice"}, {3, "wind"}, {4, "rain"}};
        chest.best = {9, "luck"};
        chest.kind.set<first::Chest>();
        chest.gem = chest.create_subobject<first::Gem>();
        chest.gem->create_subobject<first::Gem>().carats = 2;
    }

    Rig rig{{.modules = {first::chests_module()}}};
};

TEST_CASE_METHOD(Treasure, "values match by name, and what today's code does not know is kept") {
    if (GENERATE(false, true)) {
        rig.save();
        REQUIRE(rig->reload(second::chests_module()));
        rig.options.modules = {second::chests_module()};
    } else {
        rig.restart_with(second::chests_module());
        CHECK(rig->has_logged("the class \"Gem\", which no loaded module has"));
    }
    CHECK(rig->has_logged("Chest.label cannot take its earlier value, as it is not a number"));
    auto& changed = rig.only<second::Chest>();
    CHECK(changed.weight == 7);
    CHECK(changed.gold.get() == 100.0);
    CHECK(changed.label == -1);
    CHECK(!changed.gem);
    changed.slots.erase(0);
    changed.slots.insert(2, {5});
    changed.slots.push_back(changed.slots[0]);
    changed.slots.erase(0);
    changed.best.count = 10;
    for (int start = 0; start < 3; ++start) {
        rig.restart();
        rig.only<second::Chest>().gold = 101.0 + start;
    }

    rig.restart_with(first::chests_module());
    const auto& chest = rig.only<first::Chest>();
    CHECK(chest.gold == 103);
    CHECK(chest.age == 5);
    CHECK(chest.label.get() == "loot");
    CHECK((chest.slots.get() == std::vector<first::Slot>{{3, "wind"}, {5, ""}, {4, "rain"}, {2, "ice"}}));
    CHECK((chest.best == first::Slot{10, "luck"}));
    REQUIRE(chest.gem == chest.find_inner<first::Gem>());
    REQUIRE(chest.gem);
    CHECK(chest.gem->find_inner<first::Gem>()->carats == 2);
    rig.check_visitor_agrees();
}

TEST_CASE_METHOD(Treasure, "objects of an unknown class end with their outer") {
    if (GENERATE(false, true)) {
        rig.save();
        REQUIRE(rig->reload(second::chests_module()));
    } else {
        rig.restart_with(second::chests_module());
    }
    CHECK(rig.count_records("Gem") == 2);
    rig.only<second::Chest>().destroy();
    CHECK(rig.count_records("Gem") == 0);
}

TEST_CASE_METHOD(Treasure, "new names take the old values, and a migration runs once") {
    SECTION("from the first version") {}
    SECTION("from a version that has kept the values") {
        rig.restart_with(second::chests_module());
    }
    for (int start = 0; start < 2; ++start) {
        rig.restart_with(third::chests_module());
        const auto& coffer = rig.only<third::Coffer>();
        CHECK(coffer.coins == 105);
        CHECK(coffer.label == 4);
        CHECK(coffer.sort.name() == "Coffer");
        CHECK(coffer.inners<first::Gem>().size() == 1);
        rig.check_visitor_agrees();
    }
    CHECK(rig.count_records("Chest") == 0);
    CHECK(rig.count_records("loot") == 0);
}

}  // namespace saves::changed_game_test
