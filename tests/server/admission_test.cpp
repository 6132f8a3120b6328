#include "catch.hpp"
#include "duel.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/host/host_loop.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/detail/udp_transport.hpp>
#include <sheaf/net/join_token.hpp>
#include <sheaf/server/server.hpp>
#include <sheaf/testing/detail/memory_network.hpp>

#include <deque>
#include <thread>

// Real servers and clients over UDP on loopback.
namespace admission_test {

using namespace sheaf;
using namespace std::chrono_literals;

/// Its clock stands still unless a test moves it, so a slow machine misses no deadline.
struct Venue {
    explicit Venue(ServerOptions options = {}) : server(prepared(std::move(options)), wiring()) {}

    ServerOptions prepared(ServerOptions options) {
        options.modules = {duel_module()};
        options.port = 0;
        options.log_sink = [this](LogLevel, std::string_view line) { log += std::string(line) + '\n'; };
        return options;
    }
    detail::HostWiring wiring() {
        return {.clock = [this] { return now; }};
    }

    void run_until(const std::function<bool()>& done) {
        const Seconds deadline = detail::steady_now() + 60s;
        while (!done()) {
            if (detail::steady_now() > deadline) FAIL("the condition never came true\n" << log);
            server.tick();
            for (Client& client : clients) client.tick();
            std::this_thread::yield();
        }
    }

    /// Gives "joined", or why not.
    std::string visit(ClientOptions options) {
        options.modules = {duel_module()};
        options.port = server.port();
        options.log_sink = [](LogLevel, std::string_view) {};
        const Client& client = clients.emplace_back(std::move(options), wiring());
        run_until([&] { return client.state() != ClientState::connecting; });
        return client.disconnection() ? client.disconnection()->reason : "joined";
    }

    Seconds now{0};
    std::string log;
    Server server;
    std::deque<Client> clients;
};

TEST_CASE("a server needs no set-up, logs its key, and is joined only by those who pin that key or none") {
    Venue venue;
    const PublicKey key = venue.server.public_key();
    CHECK(venue.log == "the server's public key is " + key.text() + "\n");
    CHECK(venue.visit({}) == "joined");
    CHECK(venue.visit({.server_key = key}) == "joined");
    CHECK_THAT(venue.visit({.server_key = Venue().server.public_key()}),
               ContainsSubstring("the server's key is " + key.text()));
    CHECK(venue.clients.back().disconnection()->cause == DisconnectCause::refused);
}

TEST_CASE("a server does not take an unencrypted hello") {
    Venue venue;
    const auto plain = detail::connect_udp("127.0.0.1", venue.server.port());
    std::size_t heard = 0;
    bool is_gone = false;
    venue.run_until([&] {
        while (const auto event = plain->poll({})) {
            heard += event->bytes.size();
            is_gone = event->kind == detail::TransportEvent::Kind::disconnected;
            plain->send_message(detail::server_peer, encode_message(detail::Hello{.player_name = "ada"}));
        }
        return is_gone;
    });
    CHECK(heard == 0);
    CHECK(venue.server.stats().failed_key_exchanges == 1);
}

TEST_CASE("a token's identity reaches the login hook and the connection, and the token works once") {
    const SecretKey issuer = SecretKey::generate();
    Venue venue({.token_issuers = {issuer.public_key()}});
    std::string asked;
    const auto hook =
        venue.server.game().login_requested.subscribe([&](LoginRequest& request) { asked += request.identity; });
    const std::string token = make_join_token(issuer, {"account-7", venue.server.public_key(), "", 1h});

    CHECK(venue.visit({.join_token = token + "\n", .player_name = "ada"}) == "joined");
    CHECK(venue.server.game().find_connection("ada")->identity() == "account-7");
    CHECK(venue.visit({.join_token = token}) == "refused: the join token has been used");
    CHECK(venue.visit({.player_name = "ada"}) == "refused: the server requires a join token");
    CHECK(asked == "account-7");
    CHECK(venue.server.stats().refusals.token == 2);
}

TEST_CASE("a full server says so at once, and that costs no token") {
    const SecretKey issuer = SecretKey::generate();
    Venue venue({.max_clients = 1, .token_issuers = {issuer.public_key()}});
    const auto token_for = [&](const char* who) {
        return make_join_token(issuer, {who, venue.server.public_key(), "", 1h});
    };
    const std::string second = token_for("bob");
    CHECK(venue.visit({.join_token = token_for("ada")}) == "joined");
    CHECK(venue.visit({.join_token = second}) == "refused: the server is full");
    venue.clients.front().leave();
    venue.run_until([&] { return venue.server.game().connections().empty(); });
    CHECK(venue.visit({.join_token = second}) == "joined");
}

TEST_CASE("a client shows its token to no server but the one that it names") {
    const SecretKey issuer = SecretKey::generate();
    Venue impostor({.token_issuers = {issuer.public_key()}});
    const std::string token = make_join_token(issuer, {"ada", SecretKey::generate().public_key()});
    CHECK_THAT(impostor.visit({.join_token = token}), ContainsSubstring("not the expected"));
    impostor.run_until([&] { return impostor.server.stats().joining_clients == 0; });
    CHECK(impostor.server.stats().refusals.token == 0);
    CHECK_THROWS_WITH(impostor.visit({.server_key = impostor.server.public_key(), .join_token = token}),
                      ContainsSubstring("is for another server"));
}

TEST_CASE("a server that asks for no tokens believes none") {
    Venue venue;
    const std::string token = make_join_token(SecretKey::generate(), {"admin", venue.server.public_key()});
    CHECK(venue.visit({.join_token = token, .player_name = "eve"}) == "joined");
    CHECK(venue.server.game().find_connection("eve")->identity().empty());
}

TEST_CASE("clients that stall before the key exchange hold the slots for five seconds only") {
    Venue venue({.max_clients = 1});
    std::vector<std::unique_ptr<detail::Transport>> stalled;
    for (bool is_full = false; !is_full && stalled.size() < 100;) {
        const auto& newest = stalled.emplace_back(detail::connect_udp("127.0.0.1", venue.server.port()));
        std::optional<detail::TransportEvent> event;
        venue.run_until([&] { return (event = newest->poll({})).has_value(); });
        newest->flush({});
        is_full = event->reason == "the server is full";
    }
    CHECK(venue.visit({}) == "the server is full");
    venue.now += 5s;
    venue.run_until([&] { return venue.server.stats().failed_key_exchanges == stalled.size() - 1; });
    CHECK(venue.visit({}) == "joined");
}

/// What a server warns of as it starts. Its link is in memory, so no address is ever bound.
std::string warnings_of(ServerOptions options) {
    std::string log;
    options.modules = {duel_module()};
    options.log_sink = [&](LogLevel level, std::string_view line) {
        if (level == LogLevel::warning) log += line;
    };
    detail::MemoryNetwork network;
    const Server server(std::move(options), {.transport = network.listen(), .clock = [] { return 0s; }});
    return log;
}

TEST_CASE("binding beyond loopback without tokens warns") {
    const std::vector issuers{SecretKey::generate().public_key()};
    for (const char* address : {"0.0.0.0", "192.0.2.1"}) {
        CHECK_THAT(warnings_of({.bind_address = address}),
                   ContainsSubstring(address + std::string(" without join tokens")));
        CHECK(warnings_of({.bind_address = address, .token_issuers = issuers}).empty());
        CHECK(warnings_of({.net_mode = NetMode::standalone, .bind_address = address}).empty());
    }
    for (const char* address : {"127.0.0.1", "127.8.9.10", "localhost"}) {
        CHECK(warnings_of({.bind_address = address}).empty());
    }
}

}  // namespace admission_test
