#include "transport/address_errors.hpp"
#include "udp_rig.hpp"

#include <cerrno>
#include <stdexcept>

namespace udp_connection_test {

using namespace udp_rig;

TEST_CASE("UDP carries the largest messages and packets both ways") {
    Rig rig;
    UdpEnd& client = rig.join();
    CHECK(client.transport->address(server_peer) == "127.0.0.1:" + std::to_string(rig.server.transport->port()));
    CHECK(rig.server.transport->address(1) == "127.0.0.1:" + std::to_string(client.transport->port()));

    const auto carry = [&](UdpEnd& from, UdpEnd& to, std::size_t message_size) {
        const std::string packet(from.transport->max_packet_bytes(1), 'p');
        const std::string message(message_size, 'm');
        CHECK(packet.size() >= 1364);
        CHECK_THROWS_AS(from.transport->send_packet(1, bytes(packet + "!")), std::length_error);
        CHECK_THROWS_AS(from.transport->send_message(1, bytes(message + "!")), std::length_error);
        from.transport->send_packet(1, bytes(packet));
        from.transport->send_message(1, bytes(message));
        from.transport->send_message(1, {});
        rig.run_until([&] { return to.log.size() == 3; });
        CHECK((to.log == Log{"1 packet " + packet, "1 message " + message, "1 message "}));
    };
    carry(client, rig.server, 4096);
    carry(rig.server, client, 1 << 20);
}

TEST_CASE("a UDP disconnection follows its messages, and the id is not reused") {
    Rig rig;
    UdpEnd& client = rig.join();
    rig.server.transport->send_message(1, bytes("kicked"));
    rig.server.transport->disconnect(1);
    CHECK_FALSE(rig.server.transport->idle());
    rig.run_until([&] { return rig.server.transport->idle() && client.log.size() == 2; });
    CHECK(client.log == Log{"1 message kicked", "1 closed: the other side closed the connection"});
    CHECK(rig.server.log.empty());

    rig.join().transport.reset();
    rig.run_until([&] { return !rig.server.log.empty(); });
    CHECK(rig.server.log == Log{"2 closed: the other side closed the connection"});
}

TEST_CASE("a silent UDP peer is kept for any time, and a lost message is soon sent again after it") {
    Rig rig;
    Relay relay(rig);
    UdpEnd& client = rig.join(relay.port());
    const auto pass = [&](int tenths_of_a_second) {
        for (int step = 0; step < tenths_of_a_second; ++step) {
            rig.step();
            rig.now += NetTime{0.1};
            enet_time_set(enet_time_get() + 100);
        }
    };
    relay.set_open(false);
    rig.server.transport->send_message(1, bytes("down"));
    client.transport->send_message(1, bytes("up"));
    pass(700);
    relay.set_open(true);
    pass(30);
    CHECK(rig.server.log == Log{"1 message up"});
    CHECK(client.log == Log{"1 message down"});
}

TEST_CASE("a disconnection that nobody acknowledges stops draining") {
    Rig rig;
    const std::unique_ptr<Transport> frozen = std::move(rig.join().transport);
    rig.server.transport->disconnect(1);
    CHECK(drain(*rig.server.transport, NetTime{1}).empty());
    CHECK_FALSE(rig.server.transport->idle());
    CHECK(drain(*rig.server.transport, NetTime{12}).empty());
    CHECK(rig.server.transport->idle());
}

TEST_CASE("a client that cannot be admitted is told why") {
    SECTION("the server is full") {
        Rig rig(1);
        rig.join();
        CHECK(rig.add_client().log == Log{"1 closed: the server is full"});
        CHECK(rig.server.log.empty());
    }
    SECTION("its address has enough connections") {
        Rig rig(4, 1);
        rig.join();
        CHECK(rig.add_client().log == Log{"1 closed: the server has too many connections from this address"});
    }
}

TEST_CASE("a client gives up on a silent port after five seconds") {
    const Socket silent;
    const auto client = connect_udp("127.0.0.1", silent.port());
    CHECK(drain(*client, NetTime{100}).empty());
    CHECK(drain(*client, NetTime{104}).empty());
    CHECK(drain(*client, NetTime{105}) ==
          Log{"1 timed out: no server answered at 127.0.0.1:" + std::to_string(silent.port())});
    CHECK(drain(*client, NetTime{200}).empty());
}

TEST_CASE("each side tries six times to open a connection, and hardly more for an address that never answers") {
    Rig rig;
    const Socket deaf_server;
    const Socket deaf_client;
    rig.clients.push_back({.transport = connect_udp("127.0.0.1", deaf_server.port())});
    std::size_t requests = 0;
    std::size_t answers = 0;
    for (int step = 0; step < 240; ++step) {
        rig.step();
        while (const auto request = deaf_server.receive()) {
            if (++requests == 1) deaf_client.send(rig.server.transport->port(), request->content);
        }
        while (deaf_client.receive()) ++answers;
        rig.now += NetTime{0.025};
        enet_time_set(enet_time_get() + 25);
    }
    // ENet's clock also runs by itself, which on a slow machine leaves room for another try or two.
    CHECK((requests >= 6 && requests <= 8));
    CHECK((answers >= 6 && answers <= 8));
}

TEST_CASE("a socket that cannot be opened is explained in one line") {
    const Socket taken;
    CHECK_THROWS_WITH(listen_udp("localhost", taken.port(), 1),
                      "cannot listen on 127.0.0.1:" + std::to_string(taken.port()) + ": the port is already in use");
    CHECK_THROWS_WITH(listen_udp("127.0.0", 0, 1), "cannot listen on '127.0.0': not an IPv4 address such as 127.0.0.1");
    CHECK_THROWS_WITH(listen_udp("127.0.0.1", 0, 5000), ContainsSubstring("must be from 1 to 4000"));
    CHECK_THROWS_WITH(connect_udp("127.0.0.1", 0), ContainsSubstring("the port must be from 1 to 65535"));
    CHECK_THROWS_WITH(connect_udp("::1", taken.port()), ContainsSubstring("only IPv4"));
    CHECK_THROWS_WITH(connect_udp("", taken.port()), "cannot connect to '': unknown host");
    CHECK(explain_socket_error(std::make_error_code(std::errc::address_not_available)) ==
          "the address does not belong to this machine");
}

TEST_CASE("junk and oversized datagrams do not end a drain") {
    Rig rig;
    const UdpEnd& client = rig.join();
    const Socket stray;
    stray.send(rig.server.transport->port(), std::string(5000, 'x'));
    for (int index = 0; index < 300; ++index) stray.send(rig.server.transport->port(), "?");
    client.transport->send_packet(server_peer, bytes("after the junk"));
    client.transport->flush({});
    CHECK(drain(*rig.server.transport) == Log{"1 packet after the junk"});
}

TEST_CASE("no packet is throttled away when latency rises") {
    Rig rig;
    const Socket relay;
    std::deque<std::pair<NetTime, Socket::Datagram>> in_transit;
    NetTime latency{};
    std::uint16_t client_port = 0;
    rig.on_step = [&] {
        while (auto datagram = relay.receive()) in_transit.emplace_back(steady_now() + latency, std::move(*datagram));
        for (; !in_transit.empty() && in_transit.front().first <= steady_now(); in_transit.pop_front()) {
            const Socket::Datagram& datagram = in_transit.front().second;
            const bool to_client = datagram.from.port == rig.server.transport->port();
            if (!to_client) client_port = datagram.from.port;
            relay.send(to_client ? client_port : rig.server.transport->port(), datagram.content);
        }
    };
    const UdpEnd& client = rig.join(relay.port());

    // ENet measures the round trip by messages, so each packet goes with one.
    latency = NetTime{0.04};
    for (int index = 0; index < 300; ++index) {
        rig.server.transport->send_packet(1, bytes("state"));
        rig.server.transport->send_message(1, bytes("probe"));
        rig.step();
    }
    rig.run_until([&] { return std::ranges::count(client.log, "1 message probe") == 300; });
    CHECK(std::ranges::count(client.log, "1 packet state") == 300);
}

}  // namespace udp_connection_test
