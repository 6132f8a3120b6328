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
        hear({Hook::ended, client.objects[0]});
        run(first);
    }
    SECTION("that is refused to a client that sees its object") {
        oracle.calls_to_clients().withdraw(call(actor, only(0)), true);
    }
    SECTION("that is queued for a client that does not") {
        show(false);
        oracle.calls_to_clients().confirm(call(actor, only(0)), true);
    }
    CHECK(broken() == Promises{5});
}

TEST_CASE_METHOD(Story, "The oracle holds a call owed to whoever saw its object at that moment, whatever follows") {
    SECTION("an actor that is in view only for the call") {
        show(false);
        server_tick();
        show(true);
        call();
        show(false);
    }
    SECTION("a subobject that is hidden before the client has it") {
        add(8);
        call(8);
        server.objects.back().conditions = if_owner;
    }
    SECTION("a subobject that is destroyed before the client has it") {
        add(8);
        call(8);
        remove();
    }
    SECTION("a player who is then kicked") {
        call();
        players.logged_in = only(1);
    }
    server_tick();
    oracle.calls_to_clients().check_all_ran(0);
    CHECK(broken() == Promises{5});
}

TEST_CASE_METHOD(Story, "The oracle wants a hidden subobject's call to run on values as new as the call") {
    ObjectFacts held = server.objects[2];
    server.objects[2].fields[field::open] = 1;
    const std::uint32_t number = call(gear);
    server.objects[2].conditions = if_owner;
    server.objects[2].fields[field::open] = 2;
    server_tick();
    client.objects.pop_back();
    const std::uint64_t value = GENERATE(0, 1, 2);
    held.fields[field::open] = value;
    run(number, held);
    CHECK(broken() == (value == 1 ? Promises{} : Promises{5}));
}

TEST_CASE_METHOD(Story, "The oracle wants a client's call to run, unless the server had a reason to refuse it") {
    CallsToServer& calls = oracle.calls_to_server();
    const auto run_on_server = [&](std::uint32_t number) {
        calls.ran(0, {.hook = Hook::ran, .object = server.objects[0], .call = number}, server.audience);
    };
    for (int count = 0; count < 2; ++count) calls.called({actor, actor, true, only(0)});
    server_tick();
    Promises expected{5};
    SECTION("it is skipped") {
        run_on_server(1);
    }
    SECTION("it runs late") {
        run_on_server(1);
        run_on_server(0);
    }
    SECTION("its client leaves") {
        calls.expect_no_more(0);
        players.logged_in = only(1);
    }
    SECTION("it is skipped after its actor was hidden for a moment") {
        show(false);
        oracle.history().record_moment(oracle.tick(), scene());
        show(true);
        run_on_server(1);
        expected = {};
    }
    SECTION("its client is kicked") {
        calls.excuse(0);
        calls.expect_no_more(0);
        expected = {};
    }
    server_tick();
    CHECK(broken() == expected);
}

TEST_CASE("The oracle finds a hidden value at every bit offset, and lets its owner have it") {
    const std::uint64_t secret = make_marker(77);
    for (std::size_t offset = 0; offset < 24; ++offset) {
        CAPTURE(offset);
        Story story;
        story.server.objects[0].fields[field::secret] = secret;
        story.server.markers = {{secret, Story::actor, field::secret}};
        story.oracle.packet_sent(1, packet_with(secret, offset), true);
        story.server_tick();
        CHECK(story.broken() == Promises{});
        story.oracle.packet_sent(0, packet_with(secret, offset), false);
        story.server_tick();
        CHECK(story.broken() == Promises{7});
    }
}

TEST_CASE_METHOD(Story, "The oracle catches a value that is sent after the right to it is lost") {
    const std::uint64_t secret = make_marker(77);
    server.objects[0].fields[field::vault] = secret;
    server.markers = {{secret, actor, field::vault}};
    server_tick();
    server.audience.owner = 0;
    Promises expected{7};
    SECTION("at once") {}
    SECTION("with a call on its way") {
        call();
    }
    SECTION("but not in a packet that was on its way") {
        oracle.set_pace(1, {.lag = 1});
        expected = {};
    }
    oracle.packet_sent(1, packet_with(secret), true);
    server_tick();
    CHECK(broken() == expected);
}

TEST_CASE_METHOD(Story, "The oracle lets an actor that leaves send its state only with calls that may be unacked") {
    const std::uint32_t number = call();
    server_tick();
    Promises expected{};
    SECTION("a call that has not run") {}
    SECTION("one that has just run") {
        run(number);
    }
    SECTION("one that ran long ago, on a link that loses packets") {
        run(number);
        oracle.link_disturbed(0);
        for (int ticks = 0; ticks < 10; ++ticks) server_tick();
    }
    SECTION("one that ran long ago, on a clean link") {
        run(number);
        for (int ticks = 0; ticks < 10; ++ticks) server_tick();
        expected = {7};
    }
    SECTION("one that the server knows to be acked") {
        run(number);
        players.drained = only(0);
        server_tick();
        expected = {7};
    }
    show(false);
    write(server, 1);
    server_tick();
    write(client, 1);
    client_tick();
    CHECK(broken() == expected);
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
        const std::uint32_t number = call(actor, only(1));
        server_tick();
        run(number);
    }
    SECTION("a call that was made just after its actor was hidden") {
        show(false);
        const std::uint32_t number = call();
        show(true);
        server_tick();
        run(number);
    }
    SECTION("a packet with a call for another") {
        oracle.packet_sent(0, packet_with(make_marker(first_call_marker + call(actor, only(1)))), false);
        server_tick();
    }
    CHECK(broken() == Promises{7});
}

TEST_CASE_METHOD(Story, "The oracle catches a size that has become the game's problem") {
    const std::vector<std::uint8_t> full_packet(1372);
    client.is_urgent = true;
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
