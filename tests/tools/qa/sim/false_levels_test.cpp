#include "story.hpp"

#include <catch.hpp>

namespace sim_tests::levels {

/// The story with a cave, to which only client 1 is admitted at first.
struct CaveStory : Story {
    static constexpr Id cave = 9;

    CaveStory() { admit(only(1)); }

    void admit(Clients clients) {
        oracle.levels().admit(cave, clients);
        real_cave.admitted = clients;
        if (server.level == cave) server.admitted = clients;
    }
    void move_into_cave() {
        server.level = cave;
        server.admitted = real_cave.admitted;
        server_tick();
    }
    void settle_levels(std::vector<LevelFacts> held) {
        oracle.levels().server_settled({main, real_cave});
        held.push_back(main);
        oracle.levels().settled(0, held);
    }

    LevelFacts main{.path = "sim/field"};
    LevelFacts real_cave{.id = cave, .path = "sim/cave", .guids = {{placed_id(cave, 1), 11}}};
};

TEST_CASE_METHOD(CaveStory, "The oracle lets a client follow an actor into its level, and leave that late") {
    admit(only(0));
    move_into_cave();
    client_tick();
    client.level = cave;
    client_tick();
    settle();
    settle_levels({real_cave});
    admit(0);
    server_tick();
    client_tick();
    oracle.settled(0, {});
    settle_levels({});
    CHECK(broken() == Promises{});
}

TEST_CASE_METHOD(CaveStory, "The oracle catches a client with something of a level that it is not admitted to") {
    SECTION("the level") {
        oracle.levels().holds(0, cave);
    }
    SECTION("the level again, after it has left") {
        admit(only(0));
        admit(0);
        settle_levels({});
        oracle.levels().holds(0, cave);
    }
    SECTION("the level at the end") {
        admit(only(0));
        admit(0);
        settle_levels({real_cave});
    }
    SECTION("an actor's state, though the actor is relevant to all") {
        write(server, 1);
        move_into_cave();
        write(client, 1);
        client_tick();
    }
    SECTION("a value in a packet, though it owns the actor") {
        server.audience.owner = only(0);
        server.markers.push_back({make_marker(1), actor, field::badge});
        oracle.packet_sent(0, packet_with(make_marker(1)), true);
        move_into_cave();
    }
    SECTION("a call") {
        move_into_cave();
        const std::uint32_t number = call();
        oracle.packet_sent(0, packet_with(make_marker(first_call_marker + number)), true);
        server_tick();
    }
    CHECK(broken() == Promises{7});
}

TEST_CASE_METHOD(CaveStory, "The oracle catches a client that ends with the wrong levels") {
    admit(all_clients);
    LevelFacts held = real_cave;
    Promises expected{1};
    SECTION("without one") {
        settle_levels({});
    }
    SECTION("with one twice") {
        settle_levels({held, held});
    }
    SECTION("with one that was removed") {
        settle_levels({held, {.id = 21, .path = "sim/cave_2"}});
    }
    SECTION("with one under another path") {
        held.path = "sim/cave_2";
        settle_levels({held});
    }
    SECTION("with another static GUID") {
        held.guids.begin()->second = 13;
        settle_levels({held});
        expected = {6};
    }
    SECTION("with an actor in its old level") {
        move_into_cave();
        settle();
    }
    CHECK(broken() == expected);
}

TEST_CASE_METHOD(CaveStory, "The oracle catches an actor whose values and level are of different ticks") {
    admit(all_clients);
    write(server, 1);
    move_into_cave();
    write(client, 1);
    client_tick();
    CHECK(broken() == Promises{3});
}

TEST_CASE_METHOD(CaveStory, "The oracle catches an actor that ends on a client because it moved in plain sight") {
    admit(all_clients);
    move_into_cave();
    hear({.hook = Hook::ended, .object = client.objects[0], .reason = EndReason::irrelevant});
    CHECK(broken() == Promises{3});
}

TEST_CASE_METHOD(Story, "The oracle catches a survivor that does not stay the same object") {
    oracle.levels().began(actor);
    oracle.world_closed();
    oracle.levels().expect_survival(actor);
    Promises expected{3};
    SECTION("unless it does") {
        server_tick();
        client_tick();
        expected = {};
    }
    SECTION("or the game has destroyed it") {
        oracle.levels().release(actor);
        oracle.end_server_tick({}, players);
        expected = {};
    }
    SECTION("since the server lacks it") {
        oracle.end_server_tick({}, players);
    }
    SECTION("since the server begins it again") {
        oracle.levels().began(actor);
    }
    SECTION("since a client ends it with the old world") {
        server_tick();
        hear({.hook = Hook::ended, .object = client.objects[0], .reason = EndReason::travel});
    }
    SECTION("since a client begins it again") {
        server_tick();
        hear({Hook::began, client.objects[0]});
    }
    SECTION("since it has another GUID") {
        server.estranged = actor;
        server_tick();
        expected = {6};
    }
    CHECK(broken() == expected);
}

}  // namespace sim_tests::levels
