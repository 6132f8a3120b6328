#include "crew.hpp"

namespace core_tests::collection_lifetime {
using namespace sheaf;
using namespace crew;

class Raft : public Ship {
    SHEAF_CLASS(Raft, Ship);
    void on_begin_play() override { init_subsystems<Ace, Cook>(); }
};
class Lifeboat : public Object, public CollectionOwner<Crew> {
    SHEAF_CLASS(Lifeboat, Object);
};

TEST_CASE("a stock Manager inits every concrete class, ticks in that order and uninits in reverse") {
    Rig rig(fleet());
    rig.engine.load_module(module_of<Lifeboat>("more"));
    Object* owner = nullptr;
    SECTION("as an actor") {
        owner = &rig.spawn<Ship>();
    }
    SECTION("as a component") {
        owner = &rig.spawn().add_component<Cabin>();
    }
    SECTION("as a plain object") {
        owner = &rig.world().create_subobject<Lifeboat>();
    }
    CHECK(rig.take() == "Cook.init Pilot.init Ace.init");
    rig.tick();
    CHECK(rig.take() == "Pilot.tick Ace.tick");
    owner->destroy();
    rig.tick();
    CHECK(rig.take() == "Ace.uninit Pilot.uninit Cook.uninit");
}

TEST_CASE("an explicit list decides the classes and their order") {
    Rig rig(fleet());
    rig.engine.load_module(module_of<Raft>("more"));
    rig.spawn<Raft>();
    CHECK(rig.take() == "Ace.init Cook.init");
}

TEST_CASE("a list with a bad class initialises nothing") {
    Rig rig(fleet());
    auto& ship = rig.spawn<ManualShip>();
    const auto init_with = [&](std::string_view name) {
        ship.collection().init(std::array{rig.engine.find_class("Cook"), rig.engine.find_class(name)});
    };
    SHEAF_CHECK_THROWS_SAYING(init_with("Crew"), "Crew is abstract");
    SHEAF_CHECK_THROWS_SAYING(init_with("Docker"), "Docker does not derive from Crew");
    SHEAF_CHECK_THROWS_SAYING(init_with("Misspelt"), "null class");
    CHECK_FALSE(ship.collection().is_initialised());
    CHECK(ship.inners<Crew>().empty());
}

TEST_CASE("a collection can be driven by hand, and initialised again with fresh instances") {
    Rig rig(fleet());
    auto& ship = rig.spawn<ManualShip>();
    CHECK(rig.take().empty());
    ship.init_subsystems<Pilot>();
    ship.collection().init();
    rig.tick(3);
    CHECK(rig.take() == "Pilot.init");

    ship.collection().tick();
    const Ref<Pilot> first = ship.subsystem<Pilot>();
    CHECK_THAT(first->deltas.at(0), WithinAbs(0.3, 1e-9));
    ship.collection().uninit();
    ship.collection().uninit();
    CHECK(rig.take() == "Pilot.tick Pilot.uninit");
    CHECK(ship.subsystems().empty());

    ship.collection().init();
    CHECK(first != ship.subsystem<Pilot>());
    ship.destroy();
    rig.tick();
    CHECK(rig.take() == "Cook.init Pilot.init Ace.init Ace.uninit Pilot.uninit Cook.uninit");
}

TEST_CASE("a stock Manager ticks again after a second init") {
    Rig rig(fleet());
    auto& ship = rig.spawn<Ship>();
    ship.collection().uninit();
    rig.tick(2);
    ship.init_subsystems<Pilot>();
    rig.take();
    rig.tick();
    CHECK(rig.take() == "Pilot.tick");
}

TEST_CASE("a subsystem that comes before init is held until then") {
    Rig rig(fleet());
    rig.world().spawn<Ship>([&](Ship& ship) {
        CHECK_FALSE(ship.add_subsystem<Stowaway>()->is_initialised());
        CHECK(ship.subsystem<Stowaway>() == nullptr);
        CHECK(rig.take().empty());
    });
    CHECK(rig.take() == "Cook.init Pilot.init Ace.init Stowaway.init");
}

TEST_CASE("delta is the time since that subsystem's last tick, under an interval set at run time") {
    Rig rig(fleet());
    Cook& cook = *rig.spawn<Ship>().subsystem<Cook>();
    rig.tick(5);
    CHECK(cook.deltas.empty());

    cook.set_tick_interval(0.25s);
    rig.tick(7);
    REQUIRE(cook.deltas.size() == 2);
    for (const double delta : cook.deltas) CHECK_THAT(delta, WithinAbs(0.3, 1e-9));

    cook.set_tick_interval(std::nullopt);
    rig.tick(10);
    cook.set_tick_interval(0s);
    rig.tick();
    REQUIRE(cook.deltas.size() == 3);
    CHECK_THAT(cook.deltas.back(), WithinAbs(0.1, 1e-9));
}

TEST_CASE("a required sibling is initialised first and uninitialised last") {
    Rig rig(fleet());
    auto& ship = rig.spawn<ManualShip>();
    Cook& cook = *ship.add_subsystem<Cook>();
    cook.when_initialising = [&] {
        CHECK(cook.need<Ace>()->is_initialised());
        CHECK(cook.need<Pilot>() == ship.subsystem<Ace>());
        CHECK(cook.need<Stowaway>() == nullptr);
        SHEAF_CHECK_THROWS_SAYING(cook.need<Docker>(), "Docker does not derive from Crew");
    };
    ship.init_subsystems<Cook>();
    ship.collection().uninit();
    CHECK(rig.take() == "Ace.init Cook.init Cook.uninit Ace.uninit");
}

TEST_CASE("a cycle of requirements is an error that names its members") {
    Rig rig(fleet());
    auto& ship = rig.spawn<ManualShip>();
    Cook& cook = *ship.add_subsystem<Cook>();
    Pilot& pilot = *ship.add_subsystem<Pilot>();
    Ace& ace = *ship.add_subsystem<Ace>();
    cook.when_initialising = [&] { cook.need<Pilot>(); };
    pilot.when_initialising = [&] { pilot.need<Ace>(); };
    ace.when_initialising = [&] { ace.need<Pilot>(); };
    ship.collection().init();
    CHECK_THAT(rig.take(),
               ContainsSubstring("on_init threw") && ContainsSubstring("one another: Pilot -> Ace -> Pilot"));
    ship.destroy();
    rig.tick();
    CHECK(rig.take() == "Cook.uninit Pilot.uninit Ace.uninit");
}

}  // namespace core_tests::collection_lifetime
