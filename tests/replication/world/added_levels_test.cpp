#include "delve.hpp"
#include "stage.hpp"
#include "temp_folder.hpp"

namespace added_levels {

using namespace sample;
using sheaf::Level;
using sheaf::RefState;
using sheaf::Relevance;

/// `ada` is in the group `red`, and `bob` is not.
struct Party {
    explicit Party(sheaf::testing::MatchOptions chosen = delving())
        : match(std::move(chosen)), ada(match.join("ada")), bob(match.join("bob")) {
        ada.connection().join_group("red");
        calm();
    }

    Level& add_cave() const { return match.world().add_level("cave", {.group = "red"}); }
    void calm() {
        converge(match);
        take_journal(ada);
        take_journal(bob);
    }

    Match match;
    MatchClient& ada;
    MatchClient& bob;
};

sheaf::testing::MatchOptions on_a_bad_link(std::uint64_t seed) {
    sheaf::testing::MatchOptions chosen = delving();
    chosen.link = bad_link();
    chosen.seed = seed;
    chosen.trace = false;
    return chosen;
}

TEST_CASE("each copy of an added level has its own paths, static GUIDs and references") {
    Party party(on_a_bad_link(1));
    sheaf::World& world = party.match.world();
    Level& first = party.add_cave();
    Level& second = party.add_cave();
    world.add_level("cave", {.name = "grotto"});
    Thing& chest = placed_in(second, "Chest");
    CHECK(chest.path() == "game/cave_2/Chest");
    CHECK(chest.is_playing());
    CHECK(chest.net_guid().is_static());
    CHECK(chest.net_guid() != placed_in(first, "Chest").net_guid());
    CHECK(second.source_name() == "cave");

    chest.x = 6;
    placed_in(second, "Lever").y = 1;
    party.calm();
    CHECK(level_names(party.ada.world()) == Lines{"yard", "cave", "cave_2", "grotto"});
    CHECK(level_names(party.bob.world()) == Lines{"yard", "grotto"});
    CHECK(copy_of(party.ada, placed_in(first, "Chest")).x == 5);
    CHECK(copy_of(party.ada, chest).x == 6);
    for (const Level* level : {&first, &second}) {
        CHECK(copy_of(party.ada, placed_in(*level, "Lever")).target.get().get() ==
              party.ada.find(placed_in(*level, "Chest")));
    }

    world.remove_level(first);
    converge(party.match);
    CHECK(level_names(party.ada.world()) == Lines{"yard", "cave_2", "grotto"});
    CHECK(count_lines(take_journal(party.ada), {"travel at x"}) == 3);
    CHECK(take_journal(party.bob).empty());
}

TEST_CASE("nothing of a group's level reaches the others") {
    Party party;
    const Wiretap tap(party.bob);
    Level& level = party.match.world().add_level("cave", {.group = "red", .name = "hideout"});
    Thing& chest = placed_in(level, "Chest");
    auto& owned = level.spawn<Thing>();
    owned.set_owning_connection(&party.bob.connection());
    for (Thing* each : {&chest, &owned}) {
        each->label = "treasure";
        CHECK(each->call<&Thing::look_up>("password") == CallResult::queued);
    }
    CHECK(owned.call<&Thing::tell>("password") == CallResult::refused);
    placed<Thing>(party.match.world(), "Door").target = Ref<sheaf::Object>(chest);
    placed<Thing>(party.match.world(), "Gate").target = Ref<sheaf::Object>(level);
    converge(party.match);

    CHECK(count_lines(take_journal(party.ada), {"missed password"}) == 2);
    CHECK(level_names(party.bob.world()) == Lines{"yard"});
    for (const char* text : {"treasure", "password", "hideout", "Chest"}) CHECK_FALSE(tap.heard(text));

    const auto target_of = [&](const char* name) { return placed<Thing>(party.bob.world(), name).target.get(); };
    const Ref<sheaf::Object> kept = target_of("Door");
    for (int visit = 0; visit < 2; ++visit) {
        CHECK(target_of("Door").state() == RefState::pending);
        CHECK(target_of("Gate").state() == RefState::pending);
        party.bob.connection().join_group("red");
        converge(party.match);
        CHECK(kept.get() == &copy_of(party.bob, chest));
        CHECK(target_of("Gate").get() == &copy_of(party.bob, level));
        CHECK(count_lines(take_journal(party.bob), {"target Level"}) == 1);
        party.bob.connection().leave_group("red");
        converge(party.match);
        CHECK(count_lines(take_journal(party.bob), {"irrelevant at x"}) == 4);
    }
    party.match.world().remove_level(level);
    converge(party.match);
    CHECK(kept.state() == RefState::gone);
    CHECK(target_of("Gate").state() == RefState::gone);
}

TEST_CASE("a player who returns to a level, or joins late, finds its placed actors as they are by now") {
    Party party(on_a_bad_link(GENERATE(1U, 2U, 3U)));
    Level& level = party.add_cave();
    auto& drill = placed_in<Machine>(level, "Drill");
    const auto check_return = [&](const MatchClient& client) {
        client.connection().join_group("red");
        converge(party.match);
        const Level& copy = copy_of(client, level);
        CHECK(placed_in(copy, "Chest").x == placed_in(level, "Chest").x);
        CHECK((copy.find_placed("Lever") != nullptr) == (level.find_placed("Lever") != nullptr));
        CHECK(copy_of(client, drill).components<Part>().size() == drill.components<Part>().size());
        client.connection().leave_group("red");
        converge(party.match);
        CHECK(level_names(client.world()) == Lines{"yard"});
    };
    check_return(party.ada);
    placed_in(level, "Chest").x = 0;
    check_return(party.ada);
    placed_in(level, "Lever").destroy();
    drill.motor->destroy();
    check_return(party.ada);
    placed_in(level, "Chest").x = 5;
    check_return(party.ada);
    check_return(party.match.join("cy"));
}

TEST_CASE("a client that loads a level holds up neither the others nor its own main level") {
    sheaf::testing::MatchOptions chosen = delving();
    chosen.configure_server = [](sheaf::ServerOptions& server) { server.load_timeout = sheaf::Seconds(2); };
    Party party(chosen);
    party.bob.connection().join_group("red");
    auto& door = placed<Thing>(party.match.world(), "Door");
    Thing& chest = placed_in(party.add_cave(), "Chest");
    const Wiretap tap(party.ada);
    const auto step_without_ada = [&] {
        party.match.step_server();
        party.bob.step();
    };
    door.label = "meanwhile";
    chest.label = "treasure";
    chest.call<&Thing::ping>(1);
    for (int tick = 0; tick < 3; ++tick) step_without_ada();
    CHECK(*copy_of(party.bob, chest).label == "treasure");
    CHECK(tap.heard("meanwhile"));
    CHECK_FALSE(tap.heard("treasure"));

    SECTION("it gets the rest once it has loaded") {
        converge(party.match);
        CHECK(count_lines(take_journal(party.ada), {"ping 1"}) == 1);
    }
    SECTION("it is dropped if it never does") {
        for (int tick = 0; tick < 70; ++tick) step_without_ada();
        CHECK(party.match.has_logged("did not load the added levels within 2 s"));
        CHECK(party.bob.has_connection());
    }
}

TEST_CASE("calls in the tick of an add, a join, a leave or a removal run once") {
    Party party(on_a_bad_link(GENERATE(1U, 2U, 3U)));
    const std::size_t pause = GENERATE(0U, 1U, 12U);
    Level& level = party.add_cave();
    auto& spawned = level.spawn<Thing>();
    int number = 0;
    const auto call_both = [&] {
        for (Thing* each : {&placed_in(level, "Chest"), &spawned}) {
            each->x = ++number;
            REQUIRE(each->call<&Thing::ping>(number) == CallResult::queued);
        }
    };
    call_both();
    party.match.step(pause);
    party.bob.connection().join_group("red");
    call_both();
    party.ada.connection().leave_group("red");
    party.match.step(pause);
    call_both();
    party.match.world().remove_level(level);
    converge(party.match);
    CHECK(pings_in(take_journal(party.ada)) == Lines{"ping 1", "ping 2", "ping 3", "ping 4"});
    CHECK(pings_in(take_journal(party.bob)) == Lines{"ping 3", "ping 4", "ping 5", "ping 6"});
    CHECK(level_names(party.bob.world()) == Lines{"yard"});
}

TEST_CASE("a client can call an actor of an added level only while it sees the level") {
    Party party;
    Thing& chest = placed_in(party.add_cave(), "Chest");
    party.calm();
    take_journal(party.match.engine());
    Thing& copy = copy_of(party.ada, chest);
    copy.call<&Thing::knock>(Ref<sheaf::Object>(copy), "hi");
    converge(party.match);
    CHECK(take_journal(party.match.engine()) == Lines{"ada knocks with game/cave/Chest, 2 letters"});

    party.ada.connection().leave_group("red");
    copy.call<&Thing::knock>(Ref<sheaf::Object>(), "hi");
    party.ada.step();
    converge(party.match);
    CHECK(take_journal(party.match.engine()).empty());
}

TEST_CASE("each relevance rule holds inside a level, and a follower goes with a leader in another") {
    Party party;
    sheaf::World& world = party.match.world();
    Level& level = party.add_cave();
    auto& door = placed<Thing>(world, "Door");
    auto& leader = level.spawn<Thing>();
    auto& outside = world.level().spawn<Thing>(&leader);
    outside.set_relevance(Relevance::with_owner());
    auto& inside = level.spawn<Thing>();
    inside.tie_relevance_to(door);
    for (MatchClient* each : {&party.ada, &party.bob}) {
        each->connection().set_view_target(&door);
        each->connection().join_group("guild");
    }
    leader.set_group("guild");
    leader.set_relevance(GENERATE(Relevance::always(), Relevance::within(10), Relevance::group(), Relevance::custom(),
                                  Relevance::within(10) & Relevance::group(), Relevance::owner_only()));
    if (leader.relevance() == Relevance::owner_only()) leader.set_owning_connection(&party.ada.connection());
    const auto seen_by = [&](const MatchClient& client) {
        converge(party.match);
        return std::ranges::count_if(std::array{&leader, &outside, &inside},
                                     [&](const Thing* each) { return client.find(*each) != nullptr; });
    };
    CHECK(seen_by(party.ada) == 3);
    CHECK(seen_by(party.bob) == 0);
    party.ada.connection().leave_group("red");
    // The owner of the leader owns its follower too.
    CHECK(seen_by(party.ada) == (leader.owning_connection() != nullptr ? 1 : 0));
    party.ada.connection().join_group("red");
    CHECK(seen_by(party.ada) == 3);

    leader.set_relevance(Relevance::within(10));
    leader.set_owning_connection(nullptr);
    leader.location = sheaf::Vec3(100, 0, 0);
    CHECK(seen_by(party.ada) == 1);
    CHECK(world.spawn<Thing>(&leader).outer() == &level);
}

TEST_CASE("a party enters its level and leaves it as it is removed, with the same objects") {
    Party party(on_a_bad_link(GENERATE(1U, 2U, 3U, 4U)));
    sheaf::World& world = party.match.world();
    auto& hero = world.spawn<Machine>();
    hero.items.push_back("torch");
    party.calm();
    const sheaf::NetGuid guid = hero.net_guid();
    const Ref<Machine> copy(copy_of(party.ada, hero));
    Lines left;
    const auto watch =
        copy->outer_changed().subscribe([&](sheaf::Object& previous) { left.push_back(previous.name()); });

    Level& level = party.add_cave();
    hero.move_to(level);
    converge(party.match);
    CHECK(party.ada.find(hero) == copy.get());
    CHECK(party.bob.world().actors<Machine>().size() == 1);
    CHECK(count_lines(take_journal(party.bob), {"irrelevant at x"}) == 1);

    const auto rescue = world.level_removing.subscribe([&](Level&) { hero.move_to(world.level()); });
    party.ada.connection().leave_group("red");
    world.remove_level(level);
    converge(party.match);
    CHECK(hero.net_guid() == guid);
    CHECK(party.ada.find(hero) == copy.get());
    CHECK(party.bob.find(hero) != nullptr);
    CHECK(left == Lines{"yard", "cave"});
    CHECK(count_lines(take_journal(party.ada), {"torch"}) == 0);
}

TEST_CASE("a placed actor that moves becomes a spawned one, with its values, its references and its secrets") {
    Party party(on_a_bad_link(GENERATE(1U, 2U)));
    sheaf::World& world = party.match.world();
    auto& pump = placed<Machine>(world, "Pump");
    auto& door = placed<Thing>(world, "Door");
    door.target = Ref<sheaf::Object>(pump);
    pump.x = 3;
    pump.motor->destroy();
    auto& withheld = pump.add_component<Part>();
    pump.remove_replicated_subobject(withheld);
    party.calm();

    pump.move_to(party.add_cave());
    converge(party.match);
    CHECK_FALSE(pump.is_placed());
    CHECK_FALSE(withheld.is_replicated());
    CHECK(copy_of(party.ada, pump).x == 3);
    CHECK(copy_of(party.ada, pump).components<Part>().empty());
    CHECK(copy_of(party.ada, door).target.get().get() == party.ada.find(pump));
    CHECK(copy_of(party.bob, door).target.state() == RefState::pending);
    const MatchClient& cy = party.match.join("cy");
    converge(party.match);
    for (const MatchClient* each : std::array<const MatchClient*, 2>{&party.bob, &cy})
        CHECK(each->world().actors<Machine>().empty());
}

TEST_CASE("what is tied to an actor that enters a level waits until the client has loaded it") {
    Party party;
    auto& hero = party.match.world().spawn<Thing>();
    auto& rack = party.match.world().spawn<Thing>();
    auto& sword = rack.add_component<Part>();
    party.calm();
    const Ref<Part> copy(copy_of(party.ada, sword));
    const Ref<Thing> hero_copy(copy_of(party.ada, hero));
    const Ref<Thing> rack_copy(copy_of(party.ada, rack));

    hero.move_to(party.add_cave());
    sword.move_to(hero);
    hero.x = rack.x = 1;
    for (int tick = 0; tick < 5; ++tick) {
        party.match.step();
        REQUIRE(hero_copy->x == rack_copy->x);
    }
    converge(party.match);
    CHECK(party.ada.find(sword) == copy.get());
}

TEST_CASE("a world lists the actors of all its levels oldest first, wherever they have moved") {
    Match match(delving());
    sheaf::World& world = match.world();
    Level& level = world.add_level("empty");
    const std::vector<Pebble*> pebbles{&level.spawn<Pebble>(), &world.spawn<Pebble>(), &level.spawn<Pebble>(),
                                       &world.spawn<Pebble>()};
    CHECK(world.actors<Pebble>() == pebbles);
    pebbles[2]->move_to(world.level());
    pebbles[0]->move_to(world.level());
    CHECK(world.find_actor<Pebble>() == pebbles[0]);
    world.remove_level(level);
    CHECK(world.actors<Pebble>() == pebbles);
}

TEST_CASE("levels come and go from callbacks, and all go at a travel") {
    Party party;
    sheaf::World& world = party.match.world();
    Lines heard;
    const auto added = world.level_added.subscribe([&](Level& level) {
        if (level.name() == "cave") world.add_level("cave", {.name = "annex"});
        if (level.name() == "cave_2") world.remove_level(level);
    });
    const auto removing = world.level_removing.subscribe([&](Level& level) { heard.push_back(level.name()); });
    const auto on_client =
        party.ada.world().level_added.subscribe([&](Level& level) { heard.push_back("+" + level.name()); });
    world.set_timer(sheaf::Seconds(0.05), [&] {
        party.add_cave();
        party.add_cave();
    });
    party.match.step(3);
    converge(party.match);
    CHECK(heard == Lines{"cave_2", "+cave", "+annex"});

    const auto opened = party.match.game().world_opened.subscribe([](sheaf::World& next) { next.add_level("cave"); });
    REQUIRE(party.match.game().travel("inn"));
    converge(party.match);
    CHECK(heard == Lines{"cave_2", "+cave", "+annex", "annex", "cave"});
    CHECK(level_names(party.bob.world()) == Lines{"inn", "cave"});
}

TEST_CASE("requested components reach an added level, and its game mode leaves the players alone") {
    sheaf::testing::MatchOptions chosen = delving();
    chosen.levels = {{.name = "town", .actors = {{"mode", "GameMode"}}},
                     {.name = "arena", .actors = {{"mode", "GameMode"}, {"dummy", "Pawn"}}}};
    Party party(chosen);
    const auto request = party.match.game().subsystem<sheaf::ComponentManager>()->request_component(
        "Pawn", party.match.engine().class_of<Part>());
    const Level& arena = party.match.world().add_level("arena");
    party.match.world().add_level("empty").spawn<sheaf::GameMode>();
    party.match.join("cy");
    converge(party.match);
    CHECK(copy_of(party.bob, placed_in<sheaf::Pawn>(arena, "dummy")).component<Part>() != nullptr);
    CHECK(party.match.world().actors<sheaf::PlayerController>().size() == 3);
    CHECK(party.match.world().actors<sheaf::GameState>().size() == 1);
}

class Glider : public sheaf::Actor {
    SHEAF_CLASS(Glider, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::location>("location").interpolated();
    }
};

TEST_CASE("a placed actor of an added level is smoothed as one of the main level") {
    Party party({.modules = {game_module(), {"gliders", [](sheaf::ModuleBuilder& module) { module.add<Glider>(); }}},
                 .levels = {{.name = "sky", .actors = {{"kite", "Glider"}}}}});
    sheaf::World& world = party.match.world();
    const std::array kites{&placed<Glider>(world, "kite"), &placed_in<Glider>(world.add_level("sky"), "kite")};
    party.calm();
    for (int tick = 0; tick < 20; ++tick) {
        for (Glider* each : kites) each->location += sheaf::Vec3(1, 0, 0);
        party.match.step();
    }
    const float drawn = copy_of(party.ada, *kites[1]).location.smoothed().x;
    CHECK(drawn == copy_of(party.ada, *kites[0]).location.smoothed().x);
    CHECK((drawn > 10 && drawn < 20));
}

TEST_CASE("a bad name or file gives an error that names it, and adds nothing") {
    const support::TempFolder folder;
    Party party;
    sheaf::World& world = party.match.world();
    const std::string bad = folder.write("pit.toml", "format = 1\n[[actor]]\nname = 'a'\nclass = 'Thnig'");
    CHECK_THROWS_WITH(world.add_level("nowhere"), ContainsSubstring("nowhere"));
    CHECK_THROWS_WITH(world.add_level(bad), ContainsSubstring("pit.toml:4"));
    CHECK_THROWS_WITH(world.add_level("cave", {.name = "yard"}), ContainsSubstring("already has a level named yard"));
    CHECK_THROWS_WITH(world.add_level("cave", {.name = "a/b"}), ContainsSubstring("cannot be a name"));
    CHECK_THROWS_WITH(world.add_level("cave", {.name = "Thing"}), ContainsSubstring("a class of game has that name"));
    const auto fail = [](sheaf::Actor&) { throw std::runtime_error("no room"); };
    CHECK_THROWS_WITH(world.add_level(sheaf::LevelDescription{.name = "pit", .actors = {{"a", "Thing", fail}}}),
                      "no room");
    CHECK_THROWS_WITH(world.remove_level(world.level()), ContainsSubstring("is not an added level"));
    CHECK_THROWS_WITH(party.ada.world().add_level("cave"), ContainsSubstring("only the authority"));

    Level& removed = party.add_cave();
    world.remove_level(removed);
    CHECK_THROWS_WITH(world.spawn<Thing>().move_to(removed), ContainsSubstring("being destroyed"));
    converge(party.match);
    CHECK(level_names(world) == Lines{"yard"});
}

TEST_CASE("a member whose file of a level differs or is missing is told, and the others play on") {
    const support::TempFolder ours;
    const support::TempFolder theirs;
    const std::string start = "format = 1\n[[actor]]\nname = 'a'\nclass = 'Thing'\n";
    ours.write("levels/pit.toml", start);
    const bool differs = GENERATE(false, true);
    if (differs) theirs.write("levels/pit.toml", start + "x = 1");
    sheaf::testing::MatchOptions chosen = delving();
    chosen.content_dirs = {ours.root()};
    Party party(chosen);
    const MatchClient& cy = party.match.join(
        "cy", {.configure_client = [&](sheaf::ClientOptions& client) { client.content_dirs = {theirs.root()}; }});
    party.match.world().add_level("pit", {.group = "red"});
    converge(party.match);
    REQUIRE(cy.is_connected());

    cy.connection().join_group("red");
    REQUIRE(party.match.step_until([&] { return !cy.has_connection(); }));
    CHECK_THAT(cy.reason(), ContainsSubstring(differs ? "the level pit differs" : "cannot load the level pit"));
    CHECK(level_names(party.ada.world()) == Lines{"yard", "pit"});
}

TEST_CASE("a world takes 4,096 added levels, and refuses the next until one has gone") {
    Party party;
    sheaf::World& world = party.match.world();
    const auto add = [&](int number) -> Level& {
        return world.add_level({.name = "cell"}, {.group = "blue", .name = "cell_" + std::to_string(number)});
    };
    for (int number = 0; number < 4096; ++number) add(number);
    CHECK_THROWS_WITH(add(4096), ContainsSubstring("cell_4096: a world has at most 4096 added levels"));
    world.remove_level(*world.find_level("cell_0"));
    CHECK(add(4096).is_added());
}

TEST_CASE("a thousand levels in a row leave nothing behind") {
    sheaf::testing::MatchOptions chosen = delving();
    chosen.trace = false;
    Match match(chosen);
    const sheaf::testing::JoinOptions small{
        .configure_client = [](sheaf::ClientOptions& client) { client.max_objects = 120; }};
    match.join("ada", small).connection().join_group("red");
    match.join("bob", small);
    auto& hero = match.world().spawn<Thing>();
    const auto count_objects = [&] {
        converge(match);
        return match.world().level().outer()->inners().size() +
               match.clients()[0]->world().level().outer()->inners().size();
    };
    const std::size_t before = count_objects();
    for (int round = 0; round < 1000; ++round) {
        Level& level = match.world().add_level("cave", {.group = "red"});
        auto& drill = placed_in<Machine>(level, "Drill");
        // The name of what does not replicate reaches every client.
        placed<Thing>(match.world(), "Door").target = Ref<sheaf::Object>(drill.paint.get());
        placed_in(level, "Lever").destroy();
        ++drill.x;
        hero.move_to(level);
        match.step(2);
        hero.move_to(match.world().level());
        match.world().remove_level(level);
    }
    CHECK(count_objects() == before);
}

TEST_CASE("levels, groups, moves and travel at random keep the promises") {
    const auto seed = GENERATE(range<std::uint64_t>(1, 13));
    CAPTURE(seed);
    sheaf::testing::MatchOptions chosen = on_a_bad_link(seed);
    if (seed % 3 == 0) chosen.link = {};
    if (seed % 5 == 0) chosen.bytes_per_second = 6000;
    if (seed % 4 == 0) chosen.net_mode = sheaf::NetMode::listen_server;
    Party party(chosen);
    RandomDelve delve(party.match, seed);
    for (int round = 0; round < 4; ++round) {
        CAPTURE(round);
        if (round == 2) party.match.begin_join("cy");
        for (int tick = 0; tick < 40; ++tick) delve.play_tick();
        delve.check_clients();
    }
}

}  // namespace added_levels
