#include "catch.hpp"
#include "transports/hosts.hpp"

#include <sheaf/net/join_token.hpp>
#include <sheaf/testing/detail/memory_network.hpp>

namespace own_transport_test {

using namespace transport_hosts;
using sheaf::PeerId;
using sheaf::detail::MemoryNetwork;

/// A game's listener. Its ids fall, as handles may, and the test sets its room and reads its packets.
class Funnel final : public sheaf::detail::TransportDecorator {
public:
    struct Controls {
        std::size_t room = unlimited_room;
        std::string sent;
    };

    Funnel(std::unique_ptr<Transport> inner, Controls& controls)
        : TransportDecorator(std::move(inner)), controls_(controls) {}

    std::optional<sheaf::TransportEvent> poll(Time now) override {
        std::optional<sheaf::TransportEvent> event = inner_->poll(now);
        if (event) event->peer = ~event->peer;
        return event;
    }
    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) override { inner_->send_message(~peer, bytes); }
    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) override {
        controls_.sent.append(bytes.begin(), bytes.end());
        inner_->send_packet(~peer, bytes);
    }
    void disconnect(PeerId peer) override { inner_->disconnect(~peer); }
    std::size_t send_room(PeerId /*peer*/) const override { return controls_.room; }
    std::string address(PeerId peer) const override { return inner_->address(~peer); }

private:
    Controls& controls_;
};

struct OwnNetwork {
    sheaf::TransportFactory listen() {
        return [this] { return std::make_unique<Funnel>(network.listen(), controls); };
    }
    sheaf::TransportFactory connect() {
        return [this] { return network.connect(); };
    }

    MemoryNetwork network;
    Funnel::Controls controls;
};

TEST_CASE_METHOD(OwnNetwork, "clients over UDP, WebSocket and a game's own transport share one match",
                 "[udp][websocket]") {
    Hosts hosts({.port = 0, .websocket_address = "localhost:0", .transports = {listen()}});
    hosts.join({.transport = connect()});
    hosts.join({.port = hosts.server.port()});
    hosts.join({.websocket_url = hosts.server.websocket_url()});
    hosts.join({.transport = connect()});
    hosts.post_to_all(std::string(200'000, 'n'));
    CHECK(hosts.server.game().connections().size() == 4);
    CHECK(hosts.server.stats().forged_packets == 0);
}

TEST_CASE_METHOD(OwnNetwork, "what is held back for a full transport is merged into one update") {
    Hosts hosts({.listens_on_udp = false, .transports = {listen()}});
    const Client& ada = hosts.join({.transport = connect()});
    hosts.post_to_all("first");
    const int changes_before = board_of(ada).changes;

    controls = {.room = 0};
    for (char letter = 'a'; letter <= 'z'; ++letter) {
        hosts.board.notice = std::string(500, letter);
        hosts.step();
    }
    CHECK(controls.sent.size() < 500);
    controls.room = 2000;
    hosts.post_to_all(std::string(500, 'z'));
    CHECK(board_of(ada).changes == changes_before + 1);

    hosts.board.notice = std::string(50'000, 'l');
    hosts.run_until([&] {
        CHECK(std::exchange(controls.sent, {}).size() < 2000 + 2 * sheaf::Transport::largest_packet_limit);
        return board_of(ada).notice->size() == 50'000;
    });
}

TEST_CASE_METHOD(OwnNetwork, "a game's own transport has join tokens and resuming") {
    const sheaf::SecretKey issuer = sheaf::SecretKey::generate();
    Hosts hosts({.token_issuers = {issuer.public_key()},
                 .link_timeout = sheaf::Seconds(1),
                 .listens_on_udp = false,
                 .transports = {listen()}});
    const Client& stranger = hosts.begin_join({.transport = connect()});
    hosts.run_until([&] { return stranger.disconnection().has_value(); });
    CHECK_THAT(reason_of(stranger), ContainsSubstring("token"));
    hosts.clients.clear();

    const std::string token = sheaf::make_join_token(issuer, {"ada", hosts.server.public_key()});
    const Client& ada = hosts.join({.join_token = token, .transport = connect()});
    const std::uint32_t connection = ada.connection_id();
    network.cut(network.client_count() - 1);
    hosts.post_to_all("after the cut");
    CHECK(network.client_count() > 2);
    CHECK(ada.connection_id() == connection);
    CHECK(hosts.server.game().connections().size() == 1);
}

TEST_CASE("options that name no usable transport are refused", "[udp]") {
    const auto null = [] { return std::unique_ptr<sheaf::Transport>(); };
    CHECK_THROWS_WITH(Server({.listens_on_udp = false}), ContainsSubstring("needs WebSocket or a transport"));
    CHECK_THROWS_WITH(Server({.port = 0, .transports = {nullptr}}), ContainsSubstring("an empty function"));
    CHECK_THROWS_WITH(Server({.port = 0, .transports = {null}}), ContainsSubstring("returned null"));
    CHECK_THROWS_WITH(Server({.net_mode = sheaf::NetMode::standalone, .websocket_address = "localhost:0"}),
                      ContainsSubstring("standalone"));
    CHECK_THROWS_WITH(Client({.transport = null}), ContainsSubstring("returned null"));
    CHECK_THROWS_WITH(Client({.websocket_url = "ws://localhost:1", .transport = null}), ContainsSubstring("both"));
}

}  // namespace own_transport_test
