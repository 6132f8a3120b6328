#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/net/detail/thread_pool.hpp>

#include "run/allocation_tally.hpp"
#include "socket_call_count.hpp"
#include "udp/enet_host.hpp"
#include "udp/send_queue.hpp"
#include "udp_rig.hpp"

#include <algorithm>

namespace udp_batching_test {

namespace os = sheaf::os;
using namespace udp_rig;
using namespace socket_call_count;

ENetAddress loopback(std::uint16_t port) {
    return parse_listen_address("127.0.0.1", port);
}

/// Waits for so many datagrams.
Log receive(const Socket& socket, std::size_t count) {
    Log contents;
    for (const NetTime deadline = steady_now() + NetTime{30}; contents.size() < count;) {
        if (steady_now() > deadline) FAIL("the datagrams never came");
        if (const auto datagram = socket.receive()) contents.push_back(datagram->content);
    }
    return contents;
}

TEST_CASE("packets arrive whole and in order, however they fall into batches") {
    const bool to_server = GENERATE(true, false);
    const std::size_t count = GENERATE(1U, 7U, 8U, 9U, 63U, 64U, 65U, 129U);
    Rig rig;
    UdpEnd& client = rig.join();
    UdpEnd& from = to_server ? client : rig.server;
    UdpEnd& to = to_server ? rig.server : client;

    // The sizes run from nothing to past the point at which a datagram spills into its second buffer.
    Log expected;
    for (std::size_t size = 0; size < count; ++size) {
        std::string text;
        while (text.size() < size) text += static_cast<char>('a' + ((size + text.size()) % 26));
        from.transport->send_packet(1, bytes(text));
        expected.push_back("1 packet " + text);
    }
    rig.run_until([&] { return to.log.size() >= count; });
    CHECK(to.log == expected);
}

TEST_CASE("packets and messages keep their order, and a disconnection follows both") {
    const bool to_server = GENERATE(true, false);
    Rig rig;
    UdpEnd& client = rig.join();
    Transport& from = *(to_server ? client : rig.server).transport;
    const Log& log = (to_server ? rig.server : client).log;

    Log expected;
    for (const char kind : std::string("pmppmmpmppppppppppmp")) {
        const std::string text = std::to_string(expected.size());
        if (kind == 'p') from.send_packet(1, bytes(text));
        if (kind == 'm') from.send_message(1, bytes(text));
        expected.push_back((kind == 'p' ? "1 packet " : "1 message ") + text);
    }
    from.disconnect(1);
    expected.emplace_back("1 closed: the other side closed the connection");
    rig.run_until([&] { return log.size() >= expected.size(); });
    CHECK(log == expected);
}

TEST_CASE("a datagram that the system refuses costs only itself") {
    const EnetHost sender({.local = loopback(0)});
    const Socket receiver;
    std::vector<std::uint8_t> letters = bytes("abcdefg");
    std::vector<os::Datagram> datagrams;
    for (std::uint8_t& letter : letters) {
        // Nothing can be sent to port 0.
        const bool must_fail = std::string_view("adeg").find(static_cast<char>(letter)) != std::string_view::npos;
        datagrams.push_back({{loopback(0).host, must_fail ? std::uint16_t{0} : receiver.port()}, {&letter, 1}});
    }
    os::send_datagrams(sender.get()->socket, datagrams);
    CHECK(receive(receiver, 3) == Log{"b", "c", "f"});
    CHECK_FALSE(receiver.receive());
}

TEST_CASE("a datagram that ENet reads while it runs its timers is handed back") {
    const std::string text(GENERATE(1U, 128U, 129U, 4000U), 'x');
    EnetHost host({.local = loopback(0)});
    ReceiveQueue received(1);
    const Socket sender;
    sender.send(host.get()->address.port, text + "y");
    host.wait(NetTime{0.5});
    host.run_timers(received);

    const std::optional<os::Datagram> datagram = received.pop();
    REQUIRE(datagram);
    CHECK(datagram->address.port == sender.port());
    CHECK(std::ranges::equal(datagram->bytes, bytes(text + "y")));
}

TEST_CASE("each peer gets the same datagrams in the same order for any number of threads") {
    constexpr std::size_t rounds = 70;
    const auto send_on = [](std::size_t threads) {
        const auto pool = make_thread_pool(threads);
        const EnetHost sender({.local = loopback(0)});
        SendQueue queue(sender.get()->socket, pool.get());
        // The first two slots share a batch, and so does the last, whose number wraps round.
        constexpr std::array<std::size_t, 6> slots{0, 1, 16, 40, 500, 1024};
        const std::array<Socket, slots.size()> peers;
        for (std::uint16_t round = 0; round < rounds; ++round) {
            for (std::size_t peer = 0; peer < peers.size(); ++peer) {
                const PacketSeal seal({static_cast<std::uint8_t>(peer)}, round);
                queue.push(slots[peer], loopback(peers[peer].port()), {.group = round}, bytes(std::string(round, 'x')),
                           &seal);
            }
        }
        queue.flush();
        std::vector<Log> received;
        received.reserve(peers.size());
        for (const Socket& peer : peers) received.push_back(receive(peer, rounds));
        return received;
    };
    const std::vector<Log> alone = send_on(1);
    CHECK(alone.front().back().size() == EnetPacketHeader::size + PacketSeal::overhead + rounds - 1);
    for (const std::size_t threads : {2U, 3U, 8U}) CHECK((send_on(threads) == alone));
}

/// A secure server and its clients, with nothing left for ENet to do.
struct SecureRig {
    SecureRig(std::size_t client_count, sheaf::TaskSystem* tasks) {
        std::unique_ptr<UdpTransport> udp = listen_udp("127.0.0.1", 0, client_count, std::nullopt, tasks);
        while (clients.size() < client_count)
            clients.push_back(secure_client(connect_udp("127.0.0.1", udp->port()), nullptr, {}));
        server = secure_server(std::move(udp), sheaf::SecretKey::generate(), {});
        take_events(2 * client_count);
    }

    /// Polls every side until there have been so many events.
    void take_events(std::size_t count) {
        const NetTime deadline = steady_now() + NetTime{30};
        for (std::size_t taken = 0; taken < count;) {
            if (steady_now() > deadline) FAIL("the events never came");
            for (const auto& client : clients) {
                while (client->poll(now)) ++taken;
            }
            while (server->poll(now)) ++taken;
        }
    }

    /// Each side sends one packet to each of its peers, and receives theirs.
    void exchange_packets() {
        const std::array<std::uint8_t, 500> packet{};
        for (PeerId peer = 1; peer <= clients.size(); ++peer) server->send_packet(peer, packet);
        server->flush(now);
        for (const auto& client : clients) {
            client->send_packet(server_peer, packet);
            client->flush(now);
        }
        take_events(2 * clients.size());
    }

    /// Lets the last acks of the handshake arrive, and then lets each side notice that it is quiet.
    void become_quiet() {
        for (int round = 0; round < 10; ++round) {
            now += NetTime{0.5};
            exchange_packets();
        }
    }

    std::unique_ptr<Transport> server;
    std::vector<std::unique_ptr<Transport>> clients;
    NetTime now{};
};

TEST_CASE("encrypted game packets allocate nothing on either side, in Sheaf or in ENet") {
    const auto pool = make_thread_pool(GENERATE(1U, 3U));
    SecureRig rig(20, pool.get());
    rig.become_quiet();

    const AllocationCount enet_allocated;
    const std::uint64_t before = sheaf::bench::allocations_so_far();
    for (int tick = 0; tick < 70; ++tick) rig.exchange_packets();
    const std::uint64_t after = sheaf::bench::allocations_so_far();
    CHECK(after == before);
    CHECK(enet_allocated.bytes() == 0);
}

TEST_CASE("a tick of game packets takes each side one system call to send and one to receive") {
    SecureRig rig(20, nullptr);
    rig.become_quiet();

    const SocketCalls before = socket_calls_so_far();
    rig.exchange_packets();
    const SocketCalls after = socket_calls_so_far();
    CHECK(after.sends - before.sends == 21);
    CHECK(after.receives - before.receives == 21);
}

TEST_CASE("a quiet connection still pings, and resends a lost message") {
    Rig rig;
    Relay relay(rig);
    const UdpEnd& client = rig.join(relay.port());
    const auto pass_a_second = [&] {
        rig.now += NetTime{1};
        enet_time_set(enet_time_get() + 1000);
    };
    for (int round = 0; round < 5; ++round) {
        rig.now += NetTime{0.1};
        rig.step();
    }

    relay.set_open(false);
    const std::size_t sends = socket_calls_so_far().sends;
    for (int round = 0; round < 2; ++round) {
        pass_a_second();
        rig.serve(rig.server);
    }
    CHECK(socket_calls_so_far().sends > sends);

    rig.server.transport->send_message(1, bytes("again"));
    rig.step();
    rig.step();
    relay.set_open(true);
    rig.run_until([&] {
        pass_a_second();
        return !client.log.empty();
    });
    CHECK(client.log == Log{"1 message again"});
}

}  // namespace udp_batching_test
