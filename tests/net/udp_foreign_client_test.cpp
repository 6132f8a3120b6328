#include "udp_rig.hpp"

#include <algorithm>

// What a server does with an ENet client that is not Sheaf's.
namespace udp_foreign_client_test {

using namespace udp_rig;

class BareClient {
public:
    explicit BareClient(Rig& rig, enet_uint32 mtu = 1400, enet_uint32 declared_bandwidth = 0) {
        const ENetAddress local = parse_listen_address("127.0.0.1", 0);
        const ENetAddress server = parse_listen_address("127.0.0.1", rig.server.transport->port());
        host_.reset(enet_host_create(&local, 1, 2, declared_bandwidth, 0));
        REQUIRE(host_);
        // ENet 1.3.17 reads the first, and 1.3.18 the second.
        host_->peers->mtu = host_->mtu = mtu;
        peer = enet_host_connect(host_.get(), &server, 2, 0);
        enet_host_flush(host_.get());
    }

    void service() {
        ENetEvent event{};
        while (enet_host_service(host_.get(), &event, 0) > 0) {
            if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
            received.emplace_back(event.packet->data, event.packet->data + event.packet->dataLength);
            enet_packet_destroy(event.packet);
        }
    }

    void await_challenge(Rig& rig) {
        rig.on_step = [this] { service(); };
        rig.run_until([&] { return !received.empty(); });
    }

    void join(Rig& rig) {
        await_challenge(rig);
        send_message(received.front());
        rig.run_until([&] { return !rig.server.log.empty(); });
        REQUIRE(rig.server.log == Log{"1 connected"});
        rig.server.log.clear();
    }

    void send_message(const std::string& text) const {
        REQUIRE(enet_peer_send(peer, 0, enet_packet_create(text.data(), text.size(), ENET_PACKET_FLAG_RELIABLE)) == 0);
    }

    ENetPeer* peer = nullptr;
    std::vector<std::string> received;

private:
    std::unique_ptr<ENetHost, void (*)(ENetHost*)> host_{nullptr, enet_host_destroy};
};

TEST_CASE("a client that fails the challenge is never reported") {
    Rig rig;
    BareClient client(rig);
    client.await_challenge(rig);
    client.send_message("12345678");
    rig.run_until([&] { return client.peer->state == ENET_PEER_STATE_DISCONNECTED; });
    CHECK(rig.server.log.empty());
}

TEST_CASE("a client that leaves the challenge unanswered is sent nothing else, and nothing of its is heard") {
    Rig rig;
    BareClient client(rig);
    client.await_challenge(rig);
    REQUIRE(enet_peer_send(client.peer, 1, enet_packet_create("move", 4, ENET_PACKET_FLAG_UNSEQUENCED)) == 0);
    rig.server.transport->send_message(1, bytes("state"));
    rig.server.transport->send_packet(1, bytes("state"));
    // Another's whole join gives all of that the time to arrive.
    rig.add_client();
    rig.run_until([&] { return !rig.server.log.empty(); });
    CHECK(rig.server.log == Log{"1 connected"});
    REQUIRE(client.received.size() == 1);
    CHECK(client.received.front().size() == 8);
}

TEST_CASE("unfinished handshakes give up their slots") {
    Rig rig(1, 1);
    std::deque<BareClient> stalled;
    stalled.emplace_back(rig).await_challenge(rig);
    rig.on_step = nullptr;
    for (int index = 0; index < 8; ++index) stalled.emplace_back(rig);
    for (const double now : {1.0, 6.0}) {
        rig.now = NetTime{now};
        rig.step();
    }
    // With their slots still held, the server would not answer these at all.
    rig.join();
    for (int index = 0; index < 2; ++index) stalled.emplace_back(rig);
    rig.on_step = [&] { stalled.back().service(); };
    rig.step();
    rig.step();
    CHECK(stalled.back().peer->state != ENET_PEER_STATE_CONNECTING);
}

TEST_CASE("the packet limit follows the MTU that the client picked") {
    Rig rig;
    const enet_uint32 mtu = GENERATE(576U, 4096U);
    BareClient client(rig, mtu);
    client.join(rig);
    const std::size_t limit = rig.server.transport->max_packet_bytes(1);
    CHECK(limit >= (mtu == 576 ? smallest_packet_limit : 1364));
    CHECK(limit <= (mtu == 576 ? smallest_packet_limit : largest_packet_limit));
}

TEST_CASE("a server takes in no message above its limit") {
    Rig rig;
    BareClient client(rig);
    client.join(rig);
    client.send_message(std::string(max_message_bytes_to_server + 1, 'x'));
    rig.run_until([&] { return client.peer->packetsLost > 0 || !rig.server.log.empty(); });
    CHECK(rig.server.log.empty());
}

TEST_CASE("a client cannot turn the server's throttle back on") {
    Rig rig;
    BareClient client(rig, 1400, 1);
    client.join(rig);
    enet_peer_throttle_configure(client.peer, 5000, 0, 32);
    // ENet applies a declared bandwidth once a second.
    const NetTime throttle_period_over = steady_now() + NetTime{1.2};
    std::ptrdiff_t sent = 0;
    rig.run_until([&] {
        rig.server.transport->send_packet(1, bytes("state"));
        ++sent;
        return steady_now() > throttle_period_over;
    });
    rig.step();
    rig.server.transport->send_message(1, bytes("end"));
    rig.run_until([&] { return client.received.back() == "end"; });
    CHECK(std::ranges::count(client.received, "state") == sent);
}

}  // namespace udp_foreign_client_test
