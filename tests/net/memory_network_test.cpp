#include "transport_log.hpp"

#include <sheaf/testing/detail/memory_network.hpp>

#include <catch.hpp>

#include <stdexcept>

namespace memory_network_test {

using namespace transport_log;

struct Joined {
    Joined() {
        CHECK(drain(*server) == Log{"1 connected"});
        CHECK(drain(*client) == Log{"1 connected"});
    }

    std::unique_ptr<MemoryNetwork> network = std::make_unique<MemoryNetwork>();
    std::unique_ptr<Transport> server = network->listen();
    std::unique_ptr<Transport> client = network->connect();
};

TEST_CASE_METHOD(Joined, "an in-memory disconnection follows its messages, and the id is not reused") {
    client->send_packet(server_peer, bytes("unheard"));
    server->send_message(1, bytes("bye"));
    server->disconnect(1);
    server->send_message(1, bytes("too late"));
    CHECK(drain(*client) == Log{"1 message bye", "1 closed: the other side closed the connection"});
    CHECK(server->address(1).empty());
    client = network->connect();
    CHECK(drain(*server) == Log{"2 connected"});
}

TEST_CASE_METHOD(Joined, "held packets can be dropped, reordered and repeated") {
    MemoryLane& lane = network->to_client(0);
    int tapped = 0;
    lane.tap([&](std::span<const std::uint8_t>) { ++tapped; });
    lane.hold();
    lane.drop_next(1);
    for (const char* text : {"a", "b", "c", "d", "e"}) server->send_packet(1, bytes(text));
    server->send_message(1, bytes("passes"));
    CHECK(lane.held() == std::vector{bytes("b"), bytes("c"), bytes("d"), bytes("e")});

    lane.deliver(3);
    lane.drop(0);
    lane.deliver_copy(1);
    CHECK_THROWS_AS(lane.deliver(2), std::out_of_range);
    lane.release_all();
    server->send_packet(1, bytes("f"));
    CHECK(drain(*client) ==
          Log{"1 message passes", "1 packet e", "1 packet d", "1 packet c", "1 packet d", "1 packet f"});
    CHECK(tapped == 6);
}

TEST_CASE_METHOD(Joined, "a cut link is silent for good") {
    network->cut(0);
    client->send_message(server_peer, bytes("anyone?"));
    client.reset();
    CHECK(drain(*server, NetTime{10}).empty());
    CHECK(drain(*server, NetTime{1000}).empty());
}

TEST_CASE_METHOD(Joined, "in-memory transports outlive their network and each other") {
    network.reset();
    client->send_packet(server_peer, bytes("still here"));
    CHECK(drain(*server) == Log{"1 packet still here"});
    server.reset();
    client->send_packet(server_peer, bytes("to nobody"));
    CHECK(drain(*client) == Log{"1 closed: the other side closed the connection"});
}

TEST_CASE_METHOD(Joined, "in-memory transports have the limits of UDP") {
    CHECK_THROWS_AS(server->send_packet(1, bytes(std::string(1373, 'x'))), std::length_error);
    CHECK_THROWS_AS(client->send_message(server_peer, bytes(std::string(4097, 'x'))), std::length_error);
    for (std::size_t index = 0; index < max_events_per_drain + 5; ++index) server->send_packet(1, {});
    CHECK(drain(*client).size() == max_events_per_drain);
    CHECK(drain(*client).size() == 5);
}

TEST_CASE("an in-memory client learns that nobody listens") {
    MemoryNetwork network;
    CHECK(drain(*network.connect()) == Log{"1 timed out: no server answered at memory:server"});
}

}  // namespace memory_network_test
