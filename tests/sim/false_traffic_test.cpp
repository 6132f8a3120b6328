#include "story.hpp"

#include <catch.hpp>

namespace sim_tests {

TEST_CASE_METHOD(Story, "The oracle catches a wrong call") {
    write(server, 1);
    const std::uint32_t first = call();
    const std::uint32_t second = call();
    server_tick();
    write(client, 1);
    SECTION("ahead of its state") {
        write(client, 0);
        run(first);
    }
    SECTION("out of order") {
        run(second);
    }
    SECTION("that runs twice") {
        run(first);
        run(second);
        settle();
        REQUIRE(broken() == Promises{});
        run(second);
    }
    SECTION("that never runs") {
        run(first);
        settle();
    }
    SECTION("on an object that has ended") {
        oracle.lived(0, LifeStep::ended, actor, {});
        run(first);
    }
    SECTION("from a client, out of order") {
        for (int count = 0; count < 2; ++count)
            oracle.client_called({.actor = actor, .object = actor, .is_reliable = true, .clients = only(0)});
        oracle.server_ran(second + 2, 0, actor, true);
        REQUIRE(broken() == Promises{});
        oracle.server_ran(second + 1, 0, actor, true);
    }
    CHECK(broken() == Promises{5});
}

TEST_CASE_METHOD(Story, "The oracle holds a call owed to a client that its actor is returning to") {
    const auto show = [&](bool is_shown) {
        server.rule.kind = is_shown ? Rule::Kind::always : Rule::Kind::owner;
        server_tick();
    };
    show(false);
    show(true);
    call();
    server_tick();
    SECTION("if it stays in view") {
        settle();
        CHECK(broken() == Promises{5});
    }
    SECTION("but not if it leaves again first") {
        show(false);
        oracle.settled(0, {});
        CHECK(broken() == Promises{});
    }
}

TEST_CASE_METHOD(Story, "The oracle holds a call owed on a subobject that the client had when it was hidden") {
    oracle.server_called({.actor = actor, .object = gear, .is_reliable = true, .clients = all_clients});
    server.objects[2].conditions = if_owner;
    server_tick();
    client.objects.pop_back();
    settle();
    CHECK(broken() == Promises{5});
}

TEST_CASE("The oracle finds a hidden value at every bit offset, and lets its owner have it") {
    const std::uint64_t secret = make_marker(77);
    for (std::size_t offset = 0; offset < 24; ++offset) {
        CAPTURE(offset);
        Story story;
        story.server.objects[0].fields[field::secret] = secret;
        story.server.markers = {{secret, if_owner}};
        story.oracle.packet_sent(1, packet_with(secret, offset), true);
        story.server_tick();
        CHECK(story.broken() == Promises{});
        story.oracle.packet_sent(0, packet_with(secret, offset), false);
        story.server_tick();
        CHECK(story.broken() == Promises{7});
    }
}

TEST_CASE_METHOD(Story, "The oracle catches what is shown to the wrong client") {
    SECTION("a state from while it was out of view") {
        server.rule.kind = Rule::Kind::owner;
        write(server, 1);
        server_tick();
        write(client, 1);
        client_tick();
    }
    SECTION("a call for another") {
        const std::uint32_t number = call(only(1));
        server_tick();
        run(number);
    }
    CHECK(broken() == Promises{7});
}

TEST_CASE_METHOD(Story, "The oracle catches a size that has become the game's problem") {
    const std::vector<std::uint8_t> full_packet(1372);
    server.is_lively = true;
    const auto stream = [&](std::uint64_t ticks, bool keeps_updating) {
        for (; ticks > 0; --ticks) {
            write(server, oracle.tick());
            oracle.packet_sent(0, full_packet, true);
            server_tick();
            if (keeps_updating) client.objects = server.objects;
            client_tick();
        }
    };
    stream(30, true);
    REQUIRE(broken() == Promises{});
    SECTION("a packet that is not split") {
        oracle.packet_sent(0, std::vector<std::uint8_t>(1373), true);
    }
    SECTION("packets that are not paced") {
        oracle.set_pace(0, {.bytes_per_tick = 200});
        stream(30, true);
    }
    SECTION("a small actor that waits") {
        stream(30, false);
    }
    CHECK(broken() == Promises{8});
}

}  // namespace sim_tests
