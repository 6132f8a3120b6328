#include "story.hpp"

#include <catch.hpp>

#include <array>

namespace sim_tests {

/// A made-up match with two actors, which client 0 holds. The bag starts with an item in it.
struct Trade {
    static constexpr Id bag = 2;
    static constexpr Id chest = 4;
    static constexpr Id item = 6;
    static constexpr std::array both{bag, chest};

    Trade() {
        server = {{.objects = {{.id = bag}, {.id = item, .outer = bag}}}, {.objects = {{.id = chest}}}};
        oracle.begin_tick();
        oracle.entered_world(0);
        server_tick();
        client = server;
        for (const ActorFacts& actor : client) {
            for (const ObjectFacts& object : actor.objects) oracle.heard(0, {Hook::began, object}, actor);
        }
        client_tick();
    }

    void server_tick() {
        oracle.end_server_tick(server, players);
        oracle.begin_tick();
    }
    void client_tick() { oracle.end_client_tick(0, client); }
    static void write(ActorFacts& actor) { ++actor.objects[0].fields[field::open]; }
    void move_item() {
        server[0].objects.pop_back();
        server[1].objects.push_back({.id = item, .outer = chest});
        oracle.ties().moved(item, bag, chest);
    }
    /// The client ends the item in the bag, and begins another in the chest.
    void remake_item(EndReason reason) {
        const ObjectFacts old = client[0].objects.back();
        client = server;
        oracle.heard(0, {.hook = Hook::ended, .object = old, .reason = reason}, client[0]);
        oracle.heard(0, {Hook::freed, old}, {});
        oracle.heard(0, {Hook::began, client[1].objects.back()}, client[1]);
    }

    /// The server takes a request on the bag, whose handler changes both actors.
    void serve(std::uint32_t number) {
        oracle.requests().arrived(number, 0, bag, {server, players});
        for (ActorFacts& actor : server) write(actor);
        oracle.requests().ran(number, both);
        server_tick();
    }
    void answer(std::uint32_t number, Answer::Kind kind = Answer::Kind::result) {
        oracle.requests().answered(number, {kind, number}, client);
    }

    /// Empty unless there is just one violation, of that promise.
    std::string fault(int promise) const {
        const std::vector<Violation>& found = oracle.violations();
        return found.size() == 1 && found[0].promise == promise ? found[0].message : "";
    }

    Oracle oracle;
    Players players{.logged_in = only(0)};
    std::vector<ActorFacts> server;
    std::vector<ActorFacts> client;
};

TEST_CASE_METHOD(Trade, "The oracle catches changes that were sent together and seen apart") {
    for (ActorFacts& actor : server) write(actor);
    oracle.ties().sent_together(both);
    server_tick();
    client_tick();
    REQUIRE(oracle.violations().empty());

    std::string words = "holds an older #4";
    write(client[0]);
    SECTION("after a tick") {
        client_tick();
    }
    SECTION("in a callback, though the tick ends well") {
        oracle.heard(0, {Hook::other, client[0].objects[0]}, client[0]);
        oracle.ties().check(0, client, TieCheck::When::in_callback);
        client = server;
        client_tick();
    }
    SECTION("with a later state of the first") {
        write(server[0]);
        server_tick();
        write(client[0]);
        client_tick();
    }
    SECTION("without the other actor") {
        client.pop_back();
        client_tick();
        words = "lacks #4";
    }
    CHECK_THAT(fault(2), ContainsSubstring(words));
}

TEST_CASE_METHOD(Trade, "The oracle lets changes come apart unless they are tied and the client sees both") {
    for (ActorFacts& actor : server) write(actor);
    SECTION("with no tie") {}
    SECTION("with one of them hidden") {
        server[1].rule.kind = Rule::Kind::owner;
        oracle.ties().sent_together(both);
    }
    server_tick();
    write(client[0]);
    client_tick();
    CHECK(oracle.violations().empty());
}

TEST_CASE_METHOD(Trade, "The oracle catches a wrong move") {
    move_item();
    server_tick();
    SECTION("but not a right one") {
        client = server;
        client_tick();
        oracle.settled(0, client);
        CHECK(oracle.violations().empty());
        CHECK(oracle.evidence().ties == 1);
    }
    SECTION("that shows the object nowhere") {
        client[0] = server[0];
        client_tick();
        CHECK_THAT(fault(2), ContainsSubstring("holds an older #4"));
    }
    SECTION("that shows it twice") {
        client[1] = server[1];
        client_tick();
        CHECK_THAT(fault(2), ContainsSubstring("holds an older #2"));
    }
    SECTION("that leaves it in an actor that has gone out of sight") {
        server[0].rule.kind = Rule::Kind::owner;
        server_tick();
        client[1] = server[1];
        client_tick();
        CHECK_THAT(fault(2), ContainsSubstring("holds #6 twice"));
    }
    SECTION("that makes it anew") {
        remake_item(EndReason::untold);
        CHECK_THAT(fault(3), ContainsSubstring("made #6 anew"));
    }
    SECTION("that ends it as irrelevant") {
        remake_item(EndReason::irrelevant);
        CHECK_THAT(fault(3), ContainsSubstring("ended #6 as irrelevant"));
    }
    SECTION("that leaves a subsystem in its old collection") {
        client = server;
        client[0].collections = Collections::surplus;
        client_tick();
        CHECK_THAT(fault(2), ContainsSubstring("collection"));
    }
    SECTION("that loses a GUID or a reference on a client") {
        client = server;
        client[1].estranged = item;
        client_tick();
        CHECK_THAT(fault(6), ContainsSubstring("#6 has lost its GUID or a Ref"));
    }
    SECTION("or on the server") {
        server[1].estranged = item;
        server_tick();
        CHECK_THAT(fault(6), ContainsSubstring("on the server"));
    }
}

TEST_CASE_METHOD(Trade, "The oracle lets a client make an object anew that was hidden on its way") {
    server[1].rule.kind = Rule::Kind::owner;
    move_item();
    server_tick();
    server[1].rule.kind = Rule::Kind::always;
    server_tick();
    remake_item(EndReason::irrelevant);
    client_tick();
    CHECK(oracle.violations().empty());
}

TEST_CASE_METHOD(Trade, "The oracle lets a moved object end as irrelevant only if its actor left view after its end") {
    const bool is_hidden_after = GENERATE(false, true);
    const auto hide_chest_for_a_tick = [&] {
        server[1].rule.kind = Rule::Kind::owner;
        server_tick();
        server[1].rule.kind = Rule::Kind::always;
        server_tick();
    };
    hide_chest_for_a_tick();
    write(server[1]);
    server_tick();
    client = server;
    client_tick();
    move_item();
    server_tick();
    client = server;
    client_tick();

    const ObjectFacts last = server[1].objects.back();
    oracle.history().record_removal(oracle.tick(), {std::span(server).subspan(1), players});
    server[1].objects.pop_back();
    server_tick();
    if (is_hidden_after) hide_chest_for_a_tick();
    oracle.heard(0, {.hook = Hook::ended, .object = last, .reason = EndReason::irrelevant}, client[1]);
    CHECK(oracle.violations().empty() == is_hidden_after);
    CHECK(fault(3).empty() == is_hidden_after);
}

TEST_CASE_METHOD(Trade, "The oracle lets an object that died elsewhere end as irrelevant only if its actor left view") {
    const bool is_bag_hidden = GENERATE(false, true);
    move_item();
    server_tick();
    oracle.history().record_removal(oracle.tick(), {std::span(server).subspan(1), players});
    server[1].objects.pop_back();
    if (is_bag_hidden) server[0].rule.kind = Rule::Kind::owner;
    server_tick();
    oracle.heard(0, {.hook = Hook::ended, .object = client[0].objects[1], .reason = EndReason::irrelevant}, client[0]);
    CHECK(oracle.violations().empty() == is_bag_hidden);
    CHECK(fault(3).empty() == is_bag_hidden);
}

TEST_CASE_METHOD(Story, "The oracle lets a hidden subobject be sent only if a called object has moved into it") {
    constexpr Id pouch = 8;
    const bool has_moved_in = GENERATE(false, true);
    add(pouch);
    server.markers = {{make_marker(1), pouch}};
    call(gear);
    if (has_moved_in) {
        server.objects[2].outer = pouch;
        oracle.placed_inside(actor, gear, std::array{pouch});
    }
    server_tick();
    server.objects.back().conditions = if_owner;
    oracle.packet_sent(0, packet_with(make_marker(1)), true);
    server_tick();
    CHECK(broken() == (has_moved_in ? Promises{} : Promises{7}));
}

TEST_CASE_METHOD(Story,
                 "The oracle lets a hidden subobject be sent late only if its actor left with its call unacked") {
    const bool is_acked_first = GENERATE(false, true);
    server.markers = {{make_marker(1), gear}};
    const std::uint32_t number = call(gear);
    server_tick();
    run(number, client.objects[2]);
    server.objects[2].conditions = if_owner;
    players.drained = is_acked_first ? all_clients : 0;
    server_tick();
    show(false);
    server_tick();
    players.drained = all_clients;
    server_tick();
    oracle.packet_sent(0, packet_with(make_marker(1)), true);
    server_tick();
    CHECK(broken() == (is_acked_first ? Promises{7} : Promises{}));
}

TEST_CASE_METHOD(Story, "The oracle counts a spawn's multicast as pending for a player who logs in during that tick") {
    const bool is_of_spawn = GENERATE(false, true);
    oracle.calls_to_clients().calling(
        {.actor = actor, .object = box, .is_reliable = true, .clients = all_clients, .may_wait = is_of_spawn}, scene());
    players.logged_in |= only(2);
    server.markers = {{make_marker(1), box}};
    server_tick();
    server.objects[1].conditions = server.objects[2].conditions = if_owner;
    oracle.packet_sent(2, packet_with(make_marker(1)), true);
    server_tick();
    CHECK(broken() == (is_of_spawn ? Promises{} : Promises{7}));
}

TEST_CASE_METHOD(Trade,
                 "The oracle catches an open placed actor that lacks a moved object, though it is hidden later") {
    constexpr Id rack = 8;
    server.push_back({.objects = {{.id = rack, .is_stable = true}}, .audience = {.owner = only(0)}});
    server_tick();
    client = server;
    client[2].is_owned = true;
    oracle.heard(0, {Hook::began, client[2].objects[0]}, client[2]);
    server[0].objects.pop_back();
    server[2].objects.push_back({.id = item, .outer = rack});
    oracle.ties().moved(item, bag, rack);
    write(server[2]);
    server_tick();
    server[2].rule.kind = Rule::Kind::listed;
    server_tick();

    // It is still owned here, so it has not closed.
    client[0] = server[0];
    write(client[2]);
    oracle.heard(0, {Hook::ownership_changed, client[2].objects[0]}, client[2]);
    REQUIRE(oracle.violations().empty());
    client_tick();
    CHECK_THAT(fault(2), ContainsSubstring("holds #8 after a tick"));
}

TEST_CASE_METHOD(Trade, "The oracle catches a value that is sent after its object has moved out of sight") {
    server[0].markers = {{make_marker(1), item}};
    write(server[0]);
    server_tick();
    move_item();
    server[1].markers = std::exchange(server[0].markers, {});
    const bool is_hidden = GENERATE(false, true);
    if (is_hidden) server[1].rule.kind = Rule::Kind::owner;
    oracle.packet_sent(0, packet_with(make_marker(1)), true);
    server_tick();
    CHECK(oracle.violations().empty() == !is_hidden);
    CHECK(fault(7).empty() == !is_hidden);
}

TEST_CASE_METHOD(Trade,
                 "The oracle catches a reference that stays gone though its target outlived a world and is here") {
    server[0].objects[0].fields[field::target] = item;
    move_item();
    oracle.world_closed();
    server_tick();
    client = server;
    client[0].objects[0].fields[field::target] = 0;
    oracle.settled(0, client);
    CHECK_THAT(fault(6), ContainsSubstring("still waiting for #6"));
}

TEST_CASE_METHOD(Trade, "The oracle catches a call that finds an old state of an object that has moved") {
    move_item();
    server[1].objects.back().fields[field::open] = 1;
    const std::uint32_t number =
        oracle.calls_to_clients().calling({chest, item, true, all_clients}, {std::span(server).subspan(1), players});
    server_tick();
    oracle.heard(0, {.hook = Hook::ran, .object = client[0].objects.back(), .call = number}, client[0]);
    CHECK_THAT(fault(5), ContainsSubstring("too old a state"));
}

TEST_CASE_METHOD(Trade, "The oracle catches a wrong answer") {
    using enum Answer::Kind;
    const std::uint32_t number = oracle.requests().made(0, bag);
    std::string words;
    SECTION("that never comes") {
        oracle.settled(0, client);
        words = "never answered";
    }
    SECTION("that comes twice") {
        serve(number);
        client = server;
        answer(number);
        oracle.settled(0, client);
        REQUIRE(oracle.violations().empty());
        answer(number, cut_off);
        words = "answered twice";
    }
    SECTION("of a handler that runs twice") {
        serve(number);
        serve(number);
        words = "ran twice";
    }
    SECTION("ahead of the state of its own actor") {
        serve(number);
        client[1] = server[1];
        answer(number);
        words = "holds an older #2";
    }
    SECTION("ahead of the state of another that its handler changed") {
        serve(number);
        client[0] = server[0];
        answer(number);
        words = "holds an older #4";
    }
    SECTION("with a result, though no handler ran") {
        answer(number);
        words = "never gave";
    }
    SECTION("with the result of another request") {
        serve(number);
        oracle.requests().answered(number, {result, number + 1}, server);
        words = "never gave";
    }
    SECTION("that denies that the handler ran") {
        serve(number);
        answer(number, declined);
        words = "which ran, and was answered";
    }
    SECTION("that denies it before it runs") {
        answer(number, declined);
        serve(number);
        words = "ran after the answer";
    }
    SECTION("that calls an object in plain sight gone") {
        answer(number, unseen);
        words = "seen ever since";
    }
    SECTION("to a request that reached another object") {
        oracle.requests().arrived(number, 0, item, {server, players});
        words = "where it made none";
    }
    CHECK_THAT(fault(5), ContainsSubstring(words));
}

TEST_CASE_METHOD(Trade, "The oracle lets a request run after its client was told that the connection has ended") {
    const std::uint32_t number = oracle.requests().made(0, bag);
    answer(number, Answer::Kind::cut_off);
    serve(number);
    oracle.requests().check_all_answered(0);
    CHECK(oracle.violations().empty());
}

TEST_CASE_METHOD(Story, "The oracle tells the kinds of group apart") {
    // Client 0 is in the guild alone, and client 1 owns the actor and is in no group.
    server.audience.guild = only(0);
    const auto [index, reader, is_allowed] =
        GENERATE(table<field::Index, std::size_t, bool>({{field::creed, 0, true},
                                                         {field::creed, 1, true},
                                                         {field::rumour, 0, false},
                                                         {field::rumour, 1, false},
                                                         {field::plans, 0, false}}));
    server.objects[0].fields[index] = make_marker(1);
    server.markers = {{make_marker(1), actor, index}};
    oracle.packet_sent(reader, packet_with(make_marker(1)), true);
    server_tick();
    CHECK(broken() == (is_allowed ? Promises{} : Promises{7}));
}

TEST_CASE_METHOD(Story, "The oracle works out a combined rule, and catches a client that ends on its wrong side") {
    server.rule = {.kind = Rule::Kind::combined, .terms = {{20}, {100, if_in_party}}};
    const auto [distance, party, is_seen] = GENERATE(
        table<double, Clients, bool>({{10, 0, true}, {50, 0, false}, {50, only(0), true}, {150, only(0), false}}));
    players.viewpoints[0] = Point{distance};
    server.audience.party = party;
    server_tick();
    const bool is_held = GENERATE(false, true);
    oracle.settled(0, {&client, is_held ? 1U : 0U});
    CHECK(broken() == (is_held == is_seen ? Promises{} : Promises{1}));
}

}  // namespace sim_tests
