#include "catch.hpp"
#include "transport_log.hpp"

#include <sheaf/net/detail/resumable_transport.hpp>
#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/testing/detail/memory_network.hpp>

#include <utility>

namespace sealed_return_test {

using namespace transport_log;

/// The layers of a real server and client, in memory. The client holds a ticket.
struct Layers {
    Layers() {
        run();
        server->issue_ticket(1);
        run();
        REQUIRE(std::exchange(server_log, {}) == Log{"1 connected"});
        REQUIRE(std::exchange(client_log, {}) == Log{"1 connected"});
    }

    std::unique_ptr<ResumableListener> listen() {
        return resume_server(secure_server(network.listen(), sheaf::SecretKey::generate(), {}),
                             {.link_timeout = NetTime(1), .reconnect_timeout = NetTime(30)},
                             [this](const PresenceChange& change) {
                                 server_log.push_back(change.is_away ? "away: " + change.reason : "back");
                             });
    }
    std::unique_ptr<Transport> seal(std::unique_ptr<Transport> fresh) {
        carrier = fresh.get();
        return secure_client(std::move(fresh), pin, {});
    }
    void run() {
        for (int step = 0; step < 100; ++step) {
            now += NetTime(0.03);
            on_step();
            for (std::string& line : drain(*server, now)) server_log.push_back(std::move(line));
            for (std::string& line : drain(*client, now)) client_log.push_back(std::move(line));
        }
    }

    MemoryNetwork network;
    NetTime now{0};
    Log server_log;
    Log client_log;
    TransportFactory reconnect = [this] { return network.reconnect(0); };
    std::function<void()> on_step = [] {};
    KeyPin pin = std::make_shared<std::optional<sheaf::PublicKey>>();
    Transport* carrier = nullptr;  ///< What lies below the client's encryption.
    std::unique_ptr<ResumableListener> server = listen();
    std::unique_ptr<Transport> client =
        resume_client(seal(network.connect()), [this] { return seal(reconnect()); }, [](const PresenceChange&) {});
};

TEST_CASE_METHOD(Layers, "a forged control message costs the link, and neither the player nor a genuine message") {
    carrier->send_message(server_peer, bytes("a forgery that is longer than a tag"));
    client->send_message(server_peer, bytes("genuine"));
    run();
    // Until its claim, the new link is reported as a peer of its own.
    std::erase_if(server_log,
                  [](const std::string& line) { return line.ends_with(" connected") || line.ends_with(": "); });
    CHECK(server_log == Log{"away: a control message was forged or damaged", "back", "1 message genuine"});
    CHECK(client_log.empty());
}

TEST_CASE_METHOD(Layers, "a returning client shows its ticket to no server with another key") {
    server.reset();
    server = listen();
    for (int round = 0; round < 11; ++round) run();
    REQUIRE(client_log.size() == 1);
    CHECK_THAT(client_log.front(), ContainsSubstring("no reconnection within 30 s (last try: the server's key is"));
    // A claim would have been refused as from another run, and the link closed with no reason.
    REQUIRE(server_log.size() >= 2);
    for (std::size_t line = 1; line < server_log.size(); line += 2) {
        CHECK_THAT(server_log[line], ContainsSubstring("the other side closed the connection"));
    }
}

TEST_CASE_METHOD(Layers, "a bad key answer costs a returning client only that try") {
    MemoryNetwork elsewhere;
    const std::string flaw = GENERATE(as<std::string>(), "unreadable", "unsigned", "another key", "another version");
    std::unique_ptr<Transport> stray = elsewhere.listen();
    if (flaw.starts_with("another")) {
        stray =
            secure_server(std::move(stray), sheaf::SecretKey::generate(), {.version = flaw == "another key" ? 0U : 9U});
    }
    reconnect = [&] {
        if (elsewhere.client_count() > 0) return network.reconnect(0);
        std::unique_ptr<Transport> link = elsewhere.connect();
        if (flaw == "unreadable") stray->send_message(1, bytes("?"));
        if (flaw == "unsigned") stray->send_message(1, bytes("SHEF" + std::string(132, '\0')));
        return link;
    };
    on_step = [&] { drain(*stray, now); };
    network.cut(0);
    network.restore(0);
    run();
    REQUIRE(elsewhere.client_count() == 1);
    server->send_message(1, bytes("welcome back"));
    run();
    CHECK(client_log == Log{"1 message welcome back"});
}

}  // namespace sealed_return_test
