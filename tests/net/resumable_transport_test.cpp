#include "catch.hpp"
#include "resume/resume_message.hpp"
#include "transport_log.hpp"

#include <sheaf/testing/detail/memory_network.hpp>

namespace resumable_transport_test {

using namespace transport_log;
using namespace std::chrono_literals;

/// A link whose packets are smaller than usual.
class Narrow final : public TransportDecorator {
public:
    explicit Narrow(std::unique_ptr<Transport> inner, PeerId wide_peer = 0)
        : TransportDecorator(std::move(inner)), wide_peer_(wide_peer) {}

    std::optional<TransportEvent> poll(NetTime now) override { return inner_->poll(now); }
    void send_message(PeerId peer, std::span<const std::uint8_t> data) override { inner_->send_message(peer, data); }
    void send_packet(PeerId peer, std::span<const std::uint8_t> data) override { inner_->send_packet(peer, data); }
    void disconnect(PeerId peer) override { inner_->disconnect(peer); }
    std::size_t max_packet_bytes(PeerId peer) const override {
        return peer == wide_peer_ ? largest_packet_limit : smallest_packet_limit;
    }

private:
    PeerId wide_peer_;
};

struct Rig {
    MemoryNetwork network;
    NetTime now{0};
    Log at_server;
    Log at_client;
    TransportFactory reconnect = [this] { return network.reconnect(0); };
    std::unique_ptr<ResumableListener> server;
    std::unique_ptr<Transport> client;

    explicit Rig(bool narrows_later_links = false) {
        listen(narrows_later_links ? std::make_unique<Narrow>(network.listen(), 1) : network.listen());
        client = resume_client(network.connect(), [this] { return reconnect(); }, note_in(at_client));
        run(0.1s);
        server->issue_ticket(1);
        run(0.1s);
        at_server.clear();
        at_client.clear();
    }
    static PresenceSink note_in(Log& log) {
        return [&log](const PresenceChange& change) { log.emplace_back(change.is_away ? "away" : "back"); };
    }
    void listen(std::unique_ptr<Transport> inner) {
        server = resume_server(std::move(inner), {1s, 10s}, note_in(at_server));
    }
    void run(NetTime time) {
        for (const NetTime end = now + time; now < end; now += 0.05s) {
            while (const auto event = server->poll(now)) at_server.push_back(describe(*event));
            while (const auto event = client->poll(now)) at_client.push_back(describe(*event));
        }
    }
    void break_link() {
        network.cut(0);
        network.restore(0);
    }
};

TEST_CASE("packets cross a resumable link unchanged, and messages cross a gap once") {
    Rig rig;
    std::size_t packet_bytes = 0;
    rig.network.to_client(0).tap([&](std::span<const std::uint8_t> packet) { packet_bytes = packet.size(); });
    rig.server->send_message(1, bytes("arrives unconfirmed"));
    rig.break_link();
    rig.server->send_message(1, bytes("lost"));
    rig.client->send_message(1, bytes("lost too"));
    rig.run(2s);
    rig.server->send_packet(1, bytes("abc"));
    rig.client->send_packet(1, bytes("de"));
    rig.run(0.1s);
    CHECK(rig.at_client == Log{"1 message arrives unconfirmed", "away", "back", "1 message lost", "1 packet abc"});
    CHECK(rig.at_server ==
          Log{"away", "2147483648 connected", "back", "2147483648 closed: ", "1 message lost too", "1 packet de"});
    CHECK(packet_bytes == 3);
}

TEST_CASE("a stall in the poll that finds the loss does not use up the time to return") {
    Rig rig;
    rig.break_link();
    for (; rig.at_client.empty(); rig.now += 0.05s) REQUIRE(!rig.client->poll(rig.now));
    rig.now += 60s;
    rig.run(1s);
    CHECK(rig.at_client == Log{"away", "back"});
}

TEST_CASE("a restarted server turns a returning client away at once") {
    Rig rig;
    rig.server.reset();
    rig.listen(rig.network.listen());
    rig.run(1s);
    CHECK(rig.at_client == Log{"away", "1 closed: it has restarted, and the match is gone"});
}

TEST_CASE("a new link with smaller packets is refused by the side that sees it") {
    const bool server_sees_it = GENERATE(true, false);
    Rig rig(server_sees_it);
    if (!server_sees_it) rig.reconnect = [&] { return std::make_unique<Narrow>(rig.network.reconnect(0)); };
    rig.break_link();
    rig.run(10s);
    CHECK(rig.at_client == Log{"away"});
    rig.run(2s);
    CHECK_THAT(rig.at_client.back(),
               ContainsSubstring("(last try: the new link carries smaller packets than the lost one)"));
}

TEST_CASE("an answer that makes no sense, or none, costs only that try") {
    Rig rig;
    MemoryNetwork elsewhere;
    const std::unique_ptr<Transport> stray = elsewhere.listen();
    const auto kind = GENERATE(ResumeMessage::Kind::ticket, ResumeMessage::Kind::ping, ResumeMessage::Kind::ack,
                               ResumeMessage::Kind::smaller_packets);
    rig.reconnect = [&] {
        if (elsewhere.client_count() == 2) return rig.network.reconnect(0);
        std::unique_ptr<Transport> link = elsewhere.connect();
        send_resume_message(*stray, 1, {.kind = kind, .received = 99});
        return link;
    };
    rig.break_link();
    rig.run(4s);
    CHECK(rig.at_client == Log{"away", "back"});
}

TEST_CASE("a dial that throws is tried again") {
    Rig rig;
    int tries = 0;
    rig.reconnect = [&] {
        if (++tries < 3) throw std::runtime_error("no network");
        return rig.network.reconnect(0);
    };
    rig.break_link();
    rig.run(3s);
    CHECK(rig.at_client == Log{"away", "back"});
}

TEST_CASE("a claim needs the whole ticket and a count that can be true, and a bad one disturbs nobody") {
    Rig rig;
    const std::unique_ptr<Transport> holder = rig.network.connect();
    rig.run(0.1s);
    rig.server->issue_ticket(2);
    REQUIRE(holder->poll({}));
    ResumeMessage claim = read_resume_message(holder->poll({}).value().bytes).value();
    claim.kind = ResumeMessage::Kind::request;

    const int flaw = GENERATE(0, 1, 2, 3);
    if (flaw == 1) claim.ticket.secret.back() ^= 1U;
    if (flaw == 2) claim.ticket.peer = 1;
    if (flaw == 3) claim.received = 1;
    const std::unique_ptr<Transport> claimant = rig.network.connect();
    send_resume_message(*claimant, server_peer, claim);
    rig.run(0.1s);
    CHECK(rig.server->address(2) == (flaw == 0 ? "memory:3" : "memory:2"));
    CHECK(rig.server->address(1) == "memory:1");
    CHECK(rig.server->address(3).empty());
}

TEST_CASE("a note of the wrong length or kind is left to the transport's user") {
    for (const std::vector<std::uint8_t>& bad :
         {std::vector<std::uint8_t>{resume_marker}, {resume_marker, 2, 0}, {resume_marker, 4, 0}, {resume_marker, 8}}) {
        Rig rig;
        rig.client->send_message(1, bad);
        rig.run(0.05s);
        CHECK(rig.at_server == Log{"1 message " + std::string(bad.begin(), bad.end())});
    }
}

TEST_CASE("the messages that wait for a peer are bounded") {
    Rig rig;
    rig.network.cut(0);
    const std::size_t size = GENERATE(as<std::size_t>(), 1, max_message_bytes_to_client);
    const std::size_t room = std::min(max_unacked_messages, max_unacked_bytes / size);
    for (std::size_t count = 0; count < room; ++count) rig.server->send_message(1, std::vector<std::uint8_t>(size));
    rig.run(2s);
    rig.server->send_message(1, bytes("x"));
    rig.run(0.1s);
    CHECK(rig.at_server == Log{"away", "1 closed: too many control messages went unconfirmed"});
}

}  // namespace resumable_transport_test
