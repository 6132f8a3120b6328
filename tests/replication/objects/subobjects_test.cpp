#include "stage.hpp"

namespace subobjects {

using namespace sample;

TEST_CASE("A spawned actor arrives with its transform and values before it begins play") {
    Stage stage;
    const auto& spawned = stage.match.world().spawn<Thing>(&stage.thing, [](Thing& thing) {
        thing.location = sheaf::Vec3(1.234F, -2, 3);
        thing.rotation = sheaf::Rotator{0, -90, 0};
        thing.scale = sheaf::Vec3(2);
        thing.velocity = sheaf::Vec3(0, 0.5F, 0);
        thing.x = 4;
    });
    converge(stage.match);

    const Thing& copy = copy_of(stage.ada, spawned);
    CHECK(take_journal(stage.ada) == Lines{"begin at x 4", "x 0 to 4, y 0"});
    CHECK(copy.location == sheaf::Vec3(1.23F, -2, 3));
    CHECK(copy.rotation == sheaf::Rotator{0, 270, 0});
    CHECK(copy.scale == sheaf::Vec3(2));
    CHECK(copy.velocity == sheaf::Vec3(0, 0.5F, 0));
    CHECK(copy.owner() == stage.ada.find(stage.thing));
    CHECK(copy.role() == sheaf::NetRole::proxy);
    CHECK(copy.path() == "game/empty/Thing_" + std::to_string(spawned.net_guid().value));
}

TEST_CASE("A client binds its own default components and creates no second one") {
    Stage stage(in_the_yard());
    auto& spawned = stage.match.world().spawn<Machine>();
    auto& pump = placed<Machine>(stage.match.world(), "Pump");
    spawned.motor->text = "spawned";
    pump.motor->text = "placed";
    converge(stage.match);

    CHECK_FALSE(spawned.motor->net_guid().is_static());
    CHECK(pump.motor->net_guid().is_static());
    for (const Machine* machine : {&spawned, &pump}) {
        const Machine& copy = copy_of(stage.ada, *machine);
        CHECK(copy.components().size() == 2);
        CHECK(copy.motor->text == *machine->motor->text);
        CHECK(copy.motor->net_guid() == machine->motor->net_guid());
        CHECK(copy.motor->path() == machine->path() + "/Motor");
    }
}

TEST_CASE("A destroyed default component is missing for late joiners too") {
    Stage stage(in_the_yard());
    auto& spawned = stage.match.world().spawn<Machine>();
    auto& pump = placed<Machine>(stage.match.world(), "Pump");
    stage.calm();
    spawned.motor->destroy();
    pump.motor->destroy();
    stage.calm();
    stage.match.join("late");
    converge(stage.match);
    for (const MatchClient* client : stage.match.clients()) {
        CHECK(copy_of(*client, spawned).component<Part>() == nullptr);
        CHECK(copy_of(*client, pump).component<Part>() == nullptr);
    }
}

TEST_CASE("Subobjects keep their outers at any depth, and go with them") {
    Stage stage;
    auto& part = stage.thing.add_component<Part>();
    auto& inner = part.create_subobject<Tag>();
    auto& innermost = inner.create_subobject<Tag>([](Tag& tag) { tag.number = 3; });
    stage.match.step();
    REQUIRE(stage.ada.find(innermost) != nullptr);
    CHECK(stage.ada.find(innermost)->outer() == stage.ada.find(inner));
    CHECK(stage.ada.find(innermost)->number == 3);
    CHECK(take_journal(stage.ada) == Lines{"gained Part", "gained Tag", "gained Tag", "part begins with "});

    inner.destroy();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"lost Tag", "lost Tag"});
    CHECK(copy_of(stage.ada, part).inners().empty());
}

TEST_CASE("A subobject that stops replicating is deleted on clients, and returns under a new GUID") {
    Stage stage;
    auto& tag = stage.thing.create_subobject<Tag>([](Tag& each) { each.number = 8; });
    stage.calm();
    const sheaf::NetGuid first = tag.net_guid();

    stage.thing.remove_replicated_subobject(tag);
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"lost Tag"});

    stage.thing.add_replicated_subobject(tag);
    converge(stage.match);
    CHECK(tag.net_guid() > first);
    CHECK(copy_of(stage.ada, tag).number == 8);
}

TEST_CASE("Registering what cannot be networked is an error that names it") {
    Stage stage;
    auto& local = stage.thing.add_component<LocalPart>();
    auto& inside_local = local.create_subobject<Tag>();
    CHECK_THROWS_WITH(stage.thing.add_replicated_subobject(local),
                      ContainsSubstring(local.path()) && ContainsSubstring("not replicated"));
    CHECK_THROWS_WITH(stage.thing.add_replicated_subobject(inside_local),
                      ContainsSubstring(inside_local.path()) && ContainsSubstring("its outer"));
    converge(stage.match);
    CHECK(copy_of(stage.ada, stage.thing).inners().empty());
}

TEST_CASE("A client that missed more removals than are remembered gets a full state that deletes what it omits") {
    Stage stage;
    std::vector<Tag*> tags;
    for (int i = 0; i < 100; ++i) tags.push_back(&stage.thing.create_subobject<Tag>());
    stage.calm();
    for (Tag* tag : std::span(tags).first(90)) {
        tag->destroy();
        stage.step_and_lose();
    }
    converge(stage.match);
    CHECK(copy_of(stage.ada, stage.thing).inners().size() == 10);
    CHECK(take_journal(stage.ada) == Lines(90, "lost Tag"));
}

TEST_CASE("An actor that is spawned and destroyed in one tick never appears") {
    Stage stage;
    auto& brief = stage.match.world().spawn<Thing>();
    brief.x = 10;
    SECTION("by itself") {
        brief.destroy();
        converge(stage.match);
        CHECK(take_journal(stage.ada) == Lines{});
    }
    SECTION("unless it made a call, and then it has a whole life") {
        brief.call<&Thing::ping>(1);
        brief.destroy();
        stage.step_and_lose();
        converge(stage.match);
        CHECK(take_journal(stage.ada) ==
              Lines{"begin at x 10", "x 0 to 10, y 0", "ping 1 at x 10", "destroyed at x 10"});
    }
}

TEST_CASE("GUIDs count up by parity, outers first, and are never reused") {
    Stage stage(in_the_yard());
    const sheaf::World& world = stage.match.world();
    const auto& pump = placed<Machine>(world, "Pump");
    CHECK(world.level().outer()->net_guid().value == 3);
    CHECK(world.level().net_guid().value == 5);
    CHECK(pump.motor->net_guid().value == pump.net_guid().value + 2);

    const sheaf::NetGuid last = stage.thing.net_guid();
    stage.thing.destroy();
    converge(stage.match);
    CHECK(stage.match.world().spawn<Thing>().net_guid().value == last.value + 2);
}

TEST_CASE("A changed or destroyed placed actor is right for late joiners, and an untouched one costs nothing") {
    Stage stage(in_the_yard());
    placed<Thing>(stage.match.world(), "Door").x = 0;
    placed<Thing>(stage.match.world(), "Gate").destroy();
    stage.step_and_lose();
    const MatchClient& late = stage.match.join("late");
    converge(stage.match);

    for (const MatchClient* client : stage.match.clients()) {
        CHECK(placed<Thing>(client->world(), "Door").x == 0);
        CHECK(client->world().level().find_placed("Gate") == nullptr);
        CHECK(count_lines(client->trace(), {"Pump"}) == 0);
    }
    CHECK(count_lines(take_journal(late), {"x 7 to 0"}) == 1);
}

TEST_CASE("A placed actor that a client lacks is passed over") {
    Match match(in_the_yard());
    const MatchClient& ada = match.join("ada", {.configure_client = [](sheaf::ClientOptions& client) {
                                            std::erase_if(client.levels.front().actors,
                                                          [](const auto& each) { return each.name == "Pump"; });
                                        }});
    auto& pump = placed<Machine>(match.world(), "Pump");
    for (int i = 1; i <= 3; ++i) {
        pump.x = i;
        pump.motor->text = std::to_string(i);
        pump.add_component<Part>();
        placed<Thing>(match.world(), "Door").x = i;
        match.settle();
    }
    CHECK(ada.is_connected());
    CHECK(placed<Thing>(ada.world(), "Door").x == 3);
}

}  // namespace subobjects
