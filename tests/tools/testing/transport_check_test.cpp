#include "catch.hpp"

#include <sheaf/net/detail/udp_transport.hpp>
#include <sheaf/net/detail/websocket_transport.hpp>
#include <sheaf/testing/detail/memory_network.hpp>
#include <sheaf/testing/transport_check.hpp>

namespace transport_check_test {

using namespace sheaf::detail;
using sheaf::testing::check_transport;
using Lines = std::vector<std::string>;
using Span = std::span<const std::uint8_t>;

TEST_CASE("UDP passes the conformance suite", "[udp]") {
    std::uint16_t port = 0;
    const auto listen = [&] {
        auto listener = listen_udp("127.0.0.1", 0, 8);
        port = listener->port();
        return listener;
    };
    CHECK(check_transport({listen, [&] { return connect_udp("127.0.0.1", port); }}) == Lines{});
}

Lines check_websocket(bool is_beside_udp) {
    std::string url;
    const auto listen = [&] {
        WebSocketListener listener = listen_websocket("localhost:0", 8);
        url = listener.url;
        if (!is_beside_udp) return std::move(listener.transport);
        std::vector<std::unique_ptr<Transport>> both;
        both.push_back(listen_udp("127.0.0.1", 0, 8));
        both.push_back(std::move(listener.transport));
        return combine_listeners(std::move(both));
    };
    return check_transport({listen, [&] { return websocket_connector(url)(); }});
}

TEST_CASE("WebSocket passes the conformance suite", "[websocket]") {
    CHECK(check_websocket(false) == Lines{});
}

TEST_CASE("WebSocket passes the conformance suite beside another listener", "[websocket][udp]") {
    CHECK(check_websocket(true) == Lines{});
}

TEST_CASE("The in-memory network passes the conformance suite") {
    MemoryNetwork network;
    CHECK(check_transport({[&] { return network.listen(); }, [&] { return network.connect(); }}) == Lines{});
}

enum class Flaw : std::uint8_t {
    small_packets,
    repeats_messages,
    has_a_short_queue,
    cuts_packets,
    never_has_room,
    drops_last_messages,
    reports_own_disconnection,
    sends_to_the_first,
};

class Flawed final : public TransportDecorator {
public:
    Flawed(std::unique_ptr<Transport> inner, Flaw flaw) : TransportDecorator(std::move(inner)), flaw_(flaw) {}

    std::optional<TransportEvent> poll(NetTime now) override {
        if (own_event_) return std::exchange(own_event_, std::nullopt);
        std::optional<TransportEvent> event = inner_->poll(now);
        if (event && first_ == 0) first_ = event->peer;
        return event;
    }
    void send_message(PeerId peer, Span bytes) override {
        if (flaw_ == Flaw::has_a_short_queue && queued_.size() == 300) return;
        queued_.push_back({flaw_ == Flaw::sends_to_the_first ? first_ : peer, {bytes.begin(), bytes.end()}});
        if (flaw_ == Flaw::repeats_messages) inner_->send_message(peer, bytes);
    }
    void flush(NetTime /*now*/) override {
        for (const auto& [peer, bytes] : std::exchange(queued_, {})) inner_->send_message(peer, bytes);
    }
    void send_packet(PeerId peer, Span bytes) override {
        inner_->send_packet(peer, flaw_ == Flaw::cuts_packets && bytes.size() > 1200 ? bytes.first(1200) : bytes);
    }
    void disconnect(PeerId peer) override {
        if (flaw_ != Flaw::drops_last_messages) flush({});
        if (flaw_ == Flaw::reports_own_disconnection) own_event_ = disconnection(peer, "closed", false);
        inner_->disconnect(peer);
    }
    std::size_t send_room(PeerId /*peer*/) const override { return flaw_ == Flaw::never_has_room ? 0 : 5000; }
    std::size_t max_packet_bytes(PeerId peer) const override {
        return flaw_ == Flaw::small_packets ? 500 : inner_->max_packet_bytes(peer);
    }

private:
    Flaw flaw_;
    PeerId first_ = 0;
    std::vector<std::pair<PeerId, std::vector<std::uint8_t>>> queued_;
    std::optional<TransportEvent> own_event_;
};

TEST_CASE("The conformance suite names each flaw of a transport") {
    const auto [flaw, complaint] = GENERATE(table<Flaw, std::string>({
        {Flaw::small_packets, "connecting: max_packet_bytes is 500"},
        {Flaw::repeats_messages, "messages: messages arrived changed, twice"},
        {Flaw::has_a_short_queue, "a burst: it never happened"},
        {Flaw::cuts_packets, "packets: a packet arrived changed"},
        {Flaw::never_has_room, "a flood: it never happened that send_room"},
        {Flaw::drops_last_messages, "disconnecting: messages that were sent before"},
        {Flaw::reports_own_disconnection, "disconnecting: a peer had an event after its end"},
        {Flaw::sends_to_the_first, "several clients: a message reached the wrong peer"},
    }));
    MemoryNetwork network;
    const auto listen = [&network, chosen = flaw] { return std::make_unique<Flawed>(network.listen(), chosen); };
    std::string all;
    for (const std::string& line : check_transport({listen, [&] { return network.connect(); }, sheaf::Seconds(0.5)}))
        all += line + "\n";
    CHECK_THAT(all, ContainsSubstring(complaint));
}

}  // namespace transport_check_test
