#include "story.hpp"

#include <catch.hpp>

namespace sim_tests {

TEST_CASE_METHOD(Story, "The oracle lets a client lag and skip states") {
    for (const std::uint64_t value : {1, 2, 3}) {
        write(server, value);
        server_tick();
        client_tick();
    }
    write(client, 3);
    client_tick();
    settle();
    CHECK(broken() == Promises{});
}

TEST_CASE_METHOD(Story, "The oracle catches a client that does not converge") {
    SECTION("with an old value") {
        write(server, 1);
        server_tick();
        settle();
    }
    SECTION("without an actor") {
        oracle.settled(0, {});
    }
    SECTION("with an actor that it no longer sees") {
        server.rule.kind = Rule::Kind::owner;
        server_tick();
        settle();
    }
    CHECK(broken() == Promises{1});
}

TEST_CASE_METHOD(Story, "The oracle lets only a hidden and blank default subobject outlive the server's") {
    server.objects[2].is_stable = true;
    server.objects[2].conditions = if_owner;
    client.objects[2].fields = {};
    Promises expected{1};
    SECTION("hidden and blank") {
        expected = {};
    }
    SECTION("visible") {
        server.objects[2].conditions = 0;
    }
    SECTION("with a value") {
        client.objects[2].fields[field::open] = 1;
    }
    server_tick();
    remove();
    server_tick();
    settle();
    CHECK(broken() == expected);
}

TEST_CASE_METHOD(Story, "The oracle catches a torn actor") {
    write(server, 1);
    server_tick();
    SECTION("with parts from two ticks") {
        client.objects[0].fields[field::open] = 1;
    }
    SECTION("that goes back in time") {
        write(client, 1);
        client_tick();
        write(client, 0);
    }
    SECTION("that lacks a subobject") {
        client.objects.pop_back();
    }
    client_tick();
    CHECK(broken() == Promises{2});
}

TEST_CASE_METHOD(Story, "The oracle catches a wrong life") {
    SECTION("under another outer") {
        client.objects[2].outer = actor;
        client_tick();
    }
    SECTION("that begins before its outer") {
        hear({Hook::ended, client.objects[2]});
        hear({Hook::ended, client.objects[1]});
        hear({Hook::began, client.objects[2]});
    }
    SECTION("that begins without its values") {
        hear({Hook::ended, client.objects[2]});
        client.objects[2].fields = {};
        hear({Hook::began, client.objects[2]});
    }
    SECTION("that ends as irrelevant, though it was destroyed in full view") {
        const ObjectFacts removed = remove();
        server_tick();
        client.objects.pop_back();
        hear({.hook = Hook::ended, .object = removed, .reason = EndReason::irrelevant});
    }
    SECTION("that ends as destroyed, though it was only hidden") {
        server.objects[2].conditions = if_owner;
        server_tick();
        client.objects.pop_back();
        hear({.hook = Hook::ended, .object = server.objects[2], .reason = EndReason::destroyed});
    }
    SECTION("that never ends") {
        oracle.match_ended();
    }
    CHECK(broken() == Promises{3});
}

TEST_CASE_METHOD(Story, "The oracle catches a wrong notification") {
    write(server, 1);
    server.objects[0].fields[field::list] = 7;
    server_tick();
    client.objects = server.objects;
    SECTION("ahead of the rest of the update") {
        client.objects[1].fields[field::open] = 0;
        notify(field::open, 0);
    }
    SECTION("out of order") {
        notify(field::list);
        REQUIRE(broken() == Promises{});
        notify(field::open, 0);
    }
    SECTION("with another previous value") {
        notify(field::open, 9);
    }
    SECTION("whose element callbacks do not add up") {
        hear({.hook = Hook::notified, .object = client.objects[0], .field = field::list, .gain = 6});
    }
    SECTION("of ownership, that never comes") {
        server.audience.owner = only(0);
        server_tick();
        client.is_owned = true;
        client_tick();
    }
    SECTION("that never comes") {
        client.objects[0].watched = 1U << field::open;
        client_tick();
    }
    CHECK(broken() == Promises{4});
}

TEST_CASE_METHOD(Story, "The oracle catches a wrong reference") {
    server.objects[0].fields[field::target] = box;
    server_tick();
    std::uint64_t& target = client.objects[0].fields[field::target];
    SECTION("that reaches another object") {
        target = gear;
        client_tick();
    }
    SECTION("that stays pending") {
        target = pending_target;
        client_tick();
        REQUIRE(broken() == Promises{});
        settle();
    }
    SECTION("that is notified twice") {
        target = box;
        notify(field::target);
        REQUIRE(broken() == Promises{});
        notify(field::target);
    }
    SECTION("in a container, that reaches another object") {
        server.objects[0].fields[field::second_ally] = box;
        server_tick();
        client.objects = server.objects;
        client.objects[0].fields[field::second_ally] = gear;
        client_tick();
    }
    SECTION("in an argument, that is null while its target lives") {
        const std::uint32_t number = call(actor, all_clients, gear);
        server_tick();
        target = box;
        run(number);
    }
    SECTION("whose copy still waits for an old world") {
        oracle.copy_is_pending(0, oracle.world(), actor);
        REQUIRE(broken() == Promises{});
        oracle.world_closed();
        oracle.copy_is_pending(0, oracle.world() - 1, actor);
    }
    SECTION("whose GUID goes to a second actor") {
        server.objects[0].fields[field::serial] = 99;
        server_tick();
    }
    CHECK(broken() == Promises{6});
}

}  // namespace sim_tests
