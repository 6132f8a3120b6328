#include "crew.hpp"

namespace core_tests::collection_membership {
using namespace sheaf;
using namespace crew;

struct Voyage : Rig {
    Voyage() : Rig(fleet()) { take(); }
    Ship& ship = spawn<Ship>();
};

TEST_CASE("look-up prefers the exact class, accepts a base and may give null") {
    const Voyage rig;
    Ship& ship = rig.ship;
    CHECK(ship.subsystem<Pilot>()->type().class_name() == "Pilot");
    CHECK(ship.subsystem<Crew>() == ship.subsystem<Cook>());
    CHECK(ship.subsystem<Stowaway>() == nullptr);
    CHECK(ship.subsystems<Pilot>() == std::vector<Pilot*>{ship.subsystem<Pilot>(), ship.subsystem<Ace>()});
    ship.remove_subsystem<Pilot>();
    CHECK(ship.subsystem<Pilot>() == ship.subsystem<Ace>());
}

TEST_CASE("each subsystem finds its own Manager and siblings when an actor has two") {
    Rig rig(fleet());
    Actor& actor = rig.spawn();
    for (Cabin* cabin : {&actor.add_component<Cabin>(), &actor.add_component<Cabin>()}) {
        const Cook& cook = *cabin->subsystem<Cook>();
        CHECK(cook.manager<Cabin>() == cabin);
        CHECK(cook.manager<Ship>() == nullptr);
        CHECK(cook.find_subsystem<Ace>()->outer() == cabin);
    }
}

TEST_CASE("adding a class twice gives the first instance") {
    Voyage rig;
    auto* first = rig.ship.add_subsystem<Stowaway>();
    CHECK(rig.ship.add_subsystem<Stowaway>() == first);
    const Ref<Stowaway> second = rig.ship.create_subobject<Stowaway>();
    CHECK(&rig.ship.collection().add(*second) == first);
    CHECK(rig.take() == "Stowaway.init");
    rig.tick();
    CHECK_FALSE(second);
}

TEST_CASE("subsystems are added and removed by instance, with signals") {
    Voyage rig;
    SubsystemCollection& collection = rig.ship.collection();
    collection.added.subscribe(rig.ship, [](const Subsystem& each) { note(each, "added"); });
    collection.removed.subscribe(rig.ship, [](const Subsystem& each) { note(each, "removed"); });
    auto& stowaway = rig.ship.create_subobject<Stowaway>();
    CHECK_FALSE(collection.remove(stowaway));
    CHECK(&collection.add(stowaway) == &stowaway);
    CHECK(stowaway.holder() == &collection);
    CHECK(collection.remove(stowaway));
    CHECK_FALSE(collection.remove(stowaway));
    CHECK(rig.take() == "Stowaway.init Stowaway.added Stowaway.uninit Stowaway.removed");
    SHEAF_CHECK_THROWS_SAYING(collection.add(stowaway), "is being destroyed");
}

TEST_CASE("an abstract class, a foreign class and another owner's instance are refused") {
    Voyage rig;
    SHEAF_CHECK_THROWS_SAYING(rig.ship.add_subsystem<Crew>(), "Crew is abstract");
    SHEAF_CHECK_THROWS_SAYING(rig.ship.collection().add(rig.engine.class_of<Docker>()),
                              "Docker does not derive from Crew");
    SHEAF_CHECK_THROWS_SAYING(rig.ship.collection().add(*rig.spawn<Ship>().subsystem<Cook>()),
                              "was not created inside");
}

TEST_CASE("a collection can change from inside a tick") {
    Voyage rig;
    Ship& ship = rig.ship;
    Pilot& pilot = *ship.subsystem<Pilot>();
    const auto two_ticks_with = [&](const std::function<void()>& change) {
        pilot.when_ticking = change;
        rig.tick();
        if (auto* survivor = ship.subsystem<Pilot>()) survivor->when_ticking = {};
        rig.tick();
        return rig.take();
    };
    SECTION("one removes itself") {
        CHECK(two_ticks_with([&] { pilot.destroy(); }) == "Pilot.tick Pilot.uninit Ace.tick Ace.tick");
    }
    SECTION("one replaces a later one, which first ticks in the next tick") {
        CHECK(two_ticks_with([&] {
                  ship.remove_subsystem<Ace>();
                  ship.add_subsystem<Ace>();
              }) == "Pilot.tick Ace.uninit Ace.init Pilot.tick Ace.tick");
    }
    SECTION("one uninitialises them all") {
        CHECK(two_ticks_with([&] { ship.collection().uninit(); }) == "Pilot.tick Ace.uninit Pilot.uninit Cook.uninit");
    }
}

TEST_CASE("every init gets one uninit, whatever the callbacks do") {
    Rig rig(fleet());
    auto& ship = rig.spawn<ManualShip>();
    Cook& cook = *ship.add_subsystem<Cook>();
    Pilot& pilot = *ship.add_subsystem<Pilot>();
    std::string expected;
    SECTION("one removes itself in its init") {
        cook.when_initialising = [&] { ship.remove_subsystem<Cook>(); };
        expected = "Cook.init Cook.uninit Pilot.init Pilot.uninit";
    }
    SECTION("one removes another that is still held") {
        cook.when_initialising = [&] { ship.remove_subsystem<Pilot>(); };
        expected = "Cook.init Cook.uninit";
    }
    SECTION("one adds another in its init") {
        cook.when_initialising = [&] { ship.add_subsystem<Ace>(); };
        expected = "Ace.init Cook.init Pilot.init Pilot.uninit Cook.uninit Ace.uninit";
    }
    SECTION("one uninitialises the collection in its init") {
        cook.when_initialising = [&] { ship.collection().uninit(); };
        expected = "Cook.init Cook.uninit";
    }
    SECTION("one removes another and adds a third in its uninit") {
        pilot.when_uninitialising = [&] {
            ship.remove_subsystem<Cook>();
            CHECK(ship.add_subsystem<Ace>() == nullptr);
        };
        expected = "Cook.init Pilot.init Pilot.uninit Cook.uninit";
    }
    SECTION("a listener removes each newcomer") {
        ship.collection().added.subscribe(ship, [&](Subsystem& each) { ship.collection().remove(each); });
        expected = "Cook.init Cook.uninit Pilot.init Pilot.uninit";
    }
    ship.init_subsystems<Cook, Pilot>();
    ship.destroy();
    rig.tick();
    CHECK(rig.take() == expected);
}

TEST_CASE("a removed subsystem's timers and subscriptions end at once") {
    Voyage rig;
    Cook& cook = *rig.ship.subsystem<Cook>();
    Signal<> bell;
    const Subscription timer = cook.set_timer(0s, [] {});
    const Subscription listener = bell.subscribe(cook, [] {});
    rig.ship.remove_subsystem<Cook>();
    CHECK_FALSE(timer.is_active());
    CHECK_FALSE(listener.is_active());
}

}  // namespace core_tests::collection_membership
