#include "story.hpp"

#include <catch.hpp>

namespace sim_tests {
namespace {

/// In one tick the server replaces a subobject that the client has, and writes the actor.
struct Replacement : Story {
    Replacement() {
        client.objects.push_back(add(8));
        server_tick();
        hear({Hook::began, client.objects.back()});
        client_tick();
    }
    void replace() {
        old = remove();
        fresh = add(10);
        write(server, 1);
        server_tick();
        client.objects = server.objects;
    }

    ObjectFacts old;
    ObjectFacts fresh;
};

/// The actor's owner may be the host, and all that the host sees of it is told so far.
struct Hosting : Story {
    Hosting() {
        server.objects[0].watched = (1U << field::open) | (1U << field::secret);
        value(field::secret) = 7;
        end_tick();
    }
    std::uint64_t& value(field::Index index) { return server.objects[0].fields[index]; }
    void tell(field::Index index, std::uint64_t previous) {
        oracle.host_check().notified({Hook::notified, server.objects[0], index, previous}, actor, server.audience);
    }
    void set_owner(Clients owner) {
        server.audience.owner = owner;
        oracle.host_check().ownership_changed(actor, server.audience);
    }
    void end_tick() {
        server_tick();
        oracle.host_check().end_tick({&server, 1});
    }
};

}  // namespace

TEST_CASE_METHOD(Replacement, "The oracle catches a set of objects that the server never had, in any callback") {
    replace();
    const Hook hook = GENERATE(Hook::left_relevance, Hook::element, Hook::ownership_changed, Hook::other);
    hear({hook, client.objects[0]});
    REQUIRE(broken() == Promises{});
    SECTION("with what the update removed") {
        client.objects.push_back(old);
    }
    SECTION("with a subsystem that only its collection still has") {
        client.collections = Collections::surplus;
    }
    hear({hook, client.objects[0]});
    CHECK(broken() == Promises{2});
}

TEST_CASE_METHOD(Replacement, "The oracle wants ends and begins in the server's order, ahead of the rest") {
    replace();
    Promises expected{};
    SECTION("as they should be") {
        hear({Hook::ended, old});
        hear({Hook::began, fresh});
        notify(field::open, 0);
    }
    SECTION("the begin first") {
        hear({Hook::began, fresh});
        hear({Hook::ended, old});
        expected = {3};
    }
    SECTION("a notification before the begin") {
        hear({Hook::ended, old});
        notify(field::open, 0);
        hear({Hook::began, fresh});
        expected = {4};
    }
    SECTION("a notification while a collection lacks a subsystem") {
        hear({Hook::ended, old});
        hear({Hook::began, fresh});
        client.collections = Collections::incomplete;
        notify(field::open, 0);
        client.collections = Collections::exact;
        expected = {2};
    }
    client_tick();
    CHECK(broken() == expected);
}

TEST_CASE_METHOD(Replacement, "The oracle lets only its own calls hold up an end or run ahead of a begin") {
    const bool is_on_old = GENERATE(true, false);
    const std::uint32_t number = call(is_on_old ? 8 : actor);
    replace();
    run(number, is_on_old ? old : client.objects[0]);
    hear({Hook::ended, old});
    hear({Hook::began, fresh});
    client_tick();
    CHECK(broken() == (is_on_old ? Promises{} : Promises{3, 5}));
}

TEST_CASE_METHOD(Hosting, "The oracle accepts a host that is told what a remote player would be") {
    set_owner(only(host));
    tell(field::secret, 0);
    end_tick();
    set_owner(0);
    value(field::open) = 1;
    tell(field::open, 0);
    tell(field::secret, 7);
    end_tick();
    CHECK(broken() == Promises{});
}

TEST_CASE_METHOD(Hosting, "The oracle catches a host that is told less, or more") {
    SECTION("not of a write") {
        value(field::open) = 1;
    }
    SECTION("not of a value that is revealed") {
        set_owner(only(host));
    }
    SECTION("not of a value that is withdrawn") {
        set_owner(only(host));
        tell(field::secret, 0);
        end_tick();
        REQUIRE(broken() == Promises{});
        set_owner(0);
    }
    SECTION("not of its ownership") {
        server.audience.owner = only(host);
        tell(field::secret, 0);
    }
    SECTION("not of a destroyed actor's last value") {
        value(field::open) = 1;
        oracle.host_check().ending(server.objects[0], actor, server.audience);
        value(field::open) = 0;
    }
    SECTION("of another's secret") {
        tell(field::secret, 0);
    }
    end_tick();
    CHECK(broken() == Promises{4});
}

TEST_CASE_METHOD(Story, "The oracle wants the server told once that a player has entered each world") {
    oracle.entered_world(0);
    oracle.check_entered_world(0);
    REQUIRE(broken() == Promises{});
    SECTION("twice") {
        oracle.entered_world(0);
    }
    SECTION("not after a travel") {
        oracle.world_closed();
        oracle.check_entered_world(0);
    }
    CHECK(broken() == Promises{4});
}

}  // namespace sim_tests
