#include "content_rig.hpp"

namespace component_requests {
using namespace content_rig;

TEST_CASE("a request reaches existing and later receivers of the class and its subclasses") {
    Rig rig;
    World& world = rig.open();
    const Inn& before = world.spawn<Inn>();
    const Tent& other = world.spawn<Tent>();
    rig.events();

    RequestHandle handle = rig.components().request_component<House, Lamp>();
    CHECK(rig.events() == Lines{"lamp registers", "lamp begins"});
    const House& after = world.spawn<House>();
    CHECK(rig.events() == Lines{"lamp registers", "house begins with 1", "lamp begins"});
    CHECK(before.components<Lamp>().size() == 1);
    CHECK(other.components().empty());

    handle.release();
    CHECK(rig.events() == Lines{"lamp ends", "lamp unregisters", "lamp ends", "lamp unregisters"});
    CHECK(before.components().empty());
    CHECK(after.components().empty());
    CHECK(world.spawn<House>().components().empty());
    CHECK(rig.warnings.empty());
}

TEST_CASE("any actor can register as a receiver, and leave") {
    Rig rig;
    const RequestHandle handle = rig.components().request_component<Tent, Lamp>();
    Tent& tent = rig.open().spawn<Tent>();
    CHECK(rig.events() == Lines{"lamp registers", "lamp begins"});
    ComponentManager::remove_receiver(tent);
    CHECK(tent.components().empty());
}

TEST_CASE("requests are counted, and an actor that matches twice gets one component") {
    Rig rig;
    World& world = rig.open();
    const Inn& inn = world.spawn<Inn>();
    const auto& house = world.spawn<House>();
    RequestHandle first = rig.components().request_component<House, Lamp>();
    RequestHandle second = rig.components().request_component<House, Lamp>();
    RequestHandle for_inns = rig.components().request_component<Inn, Lamp>();
    REQUIRE(inn.components().size() == 1);
    CHECK(world.spawn<Inn>().components().size() == 1);
    const Ref<Lamp> lamp = inn.component<Lamp>();

    first.release();
    first.release();
    CHECK(house.components().size() == 1);
    second = {};
    CHECK(house.components().empty());
    CHECK(inn.component<Lamp>() == lamp.get());
    for_inns.release();
    CHECK(inn.components().empty());
}

TEST_CASE("an existing actor that is no receiver gets the component, with one warning") {
    Rig rig;
    World& world = rig.open();
    const Gate& first = world.spawn<Gate>();
    const Gate& second = world.spawn<Gate>();
    RequestHandle handle = rig.components().request_component<Gate, Lamp>();
    CHECK(first.component<Lamp>() != nullptr);
    CHECK(second.component<Lamp>() != nullptr);
    CHECK(world.spawn<Gate>().component<Lamp>() == nullptr);
    REQUIRE(rig.warnings.size() == 1);
    CHECK_THAT(rig.warnings[0], ContainsSubstring("gets Lamp although it is not a receiver"));
    handle.release();
    CHECK(first.component<Lamp>() == nullptr);
}

TEST_CASE("requests follow travel, and leave an actor's own components alone") {
    Rig rig;
    rig.open().spawn<House>();
    RequestHandle handle = rig.components().request_component<House, Lamp>();
    Inn& inn = *rig.open("square").find_actor<Inn>();
    CHECK(inn.components<Lamp>().size() == 1);
    auto& own = inn.add_component<Lamp>();
    handle.release();
    CHECK(inn.components<Lamp>() == std::vector{&own});
}

TEST_CASE("a handle may outlive its engine") {
    RequestHandle handle;
    {
        Rig rig;
        handle = rig.components().request_component<House, Lamp>();
        REQUIRE(rig.open().spawn<House>().components().size() == 1);
    }
    handle.release();
    CHECK_FALSE(handle);
}

TEST_CASE("a request for classes that do not fit throws") {
    Rig rig;
    CHECK_THROWS_WITH((rig.components().request_component<House, PawnWatch>()),
                      "PawnWatch must live within Pawn, which House is not");
    CHECK_THROWS_WITH((rig.components().request_component<Pawn, PawnComponent>()),
                      "PawnComponent is not a concrete component class");
    CHECK_THROWS_WITH((rig.components().request_subsystem<House, Customs>()),
                      "House is not a Manager: it owns no collection");
    CHECK_THROWS_WITH((rig.components().request_subsystem<World, Customs>()),
                      "Customs does not derive from WorldSubsystem, so World cannot hold it");
}

TEST_CASE("a client makes a requested component only if it does not replicate") {
    Rig rig(NetMode::client);
    const RequestHandle flags = rig.components().request_component<House, Flag>();
    const RequestHandle lamps = rig.components().request_component<House, Lamp>();
    const Inn& inn = *rig.open("square").find_actor<Inn>();
    CHECK(inn.components().size() == 1);
    CHECK(inn.component<Flag>() == nullptr);
}

TEST_CASE("extension handlers hear of receivers coming and going, and of named events") {
    Rig rig;
    World& world = rig.open();
    Lines heard;
    Inn& inn = world.spawn<Inn>();
    RequestHandle handle = rig.components().add_extension_handler("House", [&](Actor& actor, std::string_view event) {
        heard.push_back(actor.type().class_name() + " " + std::string(event));
    });
    auto& house = world.spawn<House>();
    ComponentManager::send_event(world.spawn<Tent>(), "pitched");
    ComponentManager::send_event(inn, "opened");
    house.destroy();
    rig.tick();
    handle.release();
    ComponentManager::send_event(inn, "closed");
    CHECK(heard == Lines{"Inn receiver_added", "House receiver_added", "Inn opened", "House receiver_removed",
                         "Inn receiver_removed"});
}

TEST_CASE("a subsystem request reaches existing and later Managers, counted and across travel") {
    Rig rig;
    const Hall& before = rig.open().spawn<Hall>();
    RequestHandle first = rig.components().request_subsystem<Hall, Customs>();
    RequestHandle second = rig.components().request_subsystem<Hall, Customs>();
    CHECK(before.subsystem<Customs>() != nullptr);

    World& world = rig.open();
    rig.events();
    const Hall& after = world.spawn<Hall>();
    CHECK(rig.events() == Lines{"Treasury opens", "Customs opens"});
    CHECK(world.spawn<Tent>().add_component<Council>().subsystem<Customs>() == nullptr);
    first.release();
    CHECK(after.subsystem<Customs>() != nullptr);
    rig.events();
    second.release();
    CHECK(rig.events() == Lines{"Customs closes"});
    CHECK(rig.warnings.empty());
}

TEST_CASE("a Manager keeps a subsystem that it had without the request") {
    Rig rig;
    const Hall& hall = rig.open().spawn<Hall>();
    rig.components().request_subsystem<Hall, Treasury>().release();
    CHECK(hall.subsystem<Treasury>() != nullptr);
    REQUIRE(rig.warnings.size() == 1);
    CHECK_THAT(rig.warnings[0], ContainsSubstring("should_create"));
}

}  // namespace component_requests
