#include "rig.hpp"

namespace core_tests::readiness {
using namespace sheaf;

class Battery : public Component {
    SHEAF_CLASS(Battery, Component);
};
class Dynamo : public Actor {
    SHEAF_CLASS(Dynamo, Actor);
    static void describe(ClassBuilder<Self>& type) { type.property<&Self::is_on>("is_on"); }

public:
    Replicated<bool> is_on = false;
};
class Lamp : public Component {
    SHEAF_CLASS(Lamp, Component);
    static void describe(ClassBuilder<Self>& type) {
        type.on_ready<&Self::light>().when<&Self::has_battery>().when<&Self::has_power>();
    }
    void on_begin_play() override { note(*this, "begin"); }
    bool has_battery() const {
        ++checks;
        return actor().component<Battery>() != nullptr;
    }
    bool has_power() const { return !dynamo || dynamo->is_on.get(); }

public:
    void light() {
        note(*this, "light");
        is_lit = true;
    }

    Ref<Dynamo> dynamo;
    bool is_lit = false;
    mutable int checks = 0;
};
class Candle : public Lamp {
    SHEAF_CLASS(Candle, Lamp);
    static void describe(ClassBuilder<Self>& type) { type.on_ready<&Lamp::light>(); }
};
class Moth : public Component {
    SHEAF_CLASS(Moth, Component);
    static void describe(ClassBuilder<Self>& type) { type.on_ready<&Self::burn>().when<&Self::sees_light>(); }
    bool sees_light() const { return actor().component<Lamp>()->is_lit; }
    void burn() { throw std::runtime_error("singed"); }
};

struct Room : Rig {
    Room() : Rig(module_of<Battery, Dynamo, Lamp, Candle, Moth>()) {}
};

TEST_CASE_METHOD(Room, "on_ready waits for a sibling without polling, and runs once") {
    auto& actor = spawn();
    const auto& lamp = actor.add_component<Lamp>();
    tick();
    const int checks = lamp.checks;
    for (int step = 0; step < 20; ++step) tick();
    CHECK(lamp.checks == checks);
    CHECK(take() == "Lamp.begin");

    actor.add_component<Battery>();
    tick();
    CHECK(take() == "Lamp.light");
    actor.add_component<Battery>();
    tick(3);
    CHECK(take().empty());
}

TEST_CASE_METHOD(Room, "all conditions of on_ready must hold at once, and may read another actor") {
    auto& dynamo = spawn<Dynamo>();
    auto& actor = spawn();
    auto& lamp = actor.add_component<Lamp>([&](Lamp& made) { made.dynamo = dynamo; });
    auto& battery = actor.add_component<Battery>();
    tick();
    actor.remove_component(battery);
    dynamo.is_on = true;
    tick();
    dynamo.is_on = false;
    actor.add_component<Battery>();
    tick();
    CHECK_FALSE(lamp.is_lit);
    dynamo.is_on = true;
    tick();
    CHECK(lamp.is_lit);
}

TEST_CASE_METHOD(Room, "a waiting object is checked again when it moves, and never once it has ended") {
    auto& powered = spawn();
    powered.add_component<Battery>();
    auto& lamp = spawn().add_component<Lamp>();
    tick();
    powered.add_component<Lamp>().destroy();
    lamp.move_to(powered);
    tick();
    CHECK(take() == "Lamp.begin Lamp.begin Lamp.light");
    CHECK(lamp.is_lit);
}

TEST_CASE_METHOD(Room, "a subclass may drop the conditions, and one on_ready may be what another waits for") {
    spawn<Actor>();
    world().spawn<Actor>([](Actor& made) {
        made.add_component<Moth>();
        made.add_component<Candle>();
    });
    tick();
    CHECK(engine.exception_count() == 1);
    CHECK_THAT(take(), ContainsSubstring("Candle.begin Candle.light") && ContainsSubstring("singed"));
    spawn();
    tick();
    CHECK(engine.exception_count() == 1);
}

TEST_CASE_METHOD(Room, "one change reaches a thousand waiting objects") {
    auto& dynamo = spawn<Dynamo>();
    std::vector<const Lamp*> lamps(1000);
    for (const Lamp*& lamp : lamps) {
        auto& actor = spawn();
        actor.add_component<Battery>();
        lamp = &actor.add_component<Lamp>([&](Lamp& made) { made.dynamo = dynamo; });
    }
    tick(10);
    dynamo.is_on = true;
    tick(5);
    CHECK(std::ranges::count(lamps, true, &Lamp::is_lit) == 1000);
}

}  // namespace core_tests::readiness
