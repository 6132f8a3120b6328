#include "rig.hpp"

#include <sheaf/host/control_message.hpp>
#include <sheaf/net/detail/impaired_transport.hpp>
#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/net/detail/udp_transport.hpp>

#include <csignal>

namespace metrics_test {

using namespace operation;

TEST_CASE("the metrics follow clients as they come and go, and no total falls") {
    WatchedServer server(tower + Words{"--max-clients", "1", "--link", "loss=20%,delay=20ms"});
    const auto before = server.scrape();
    CHECK(before.at("clients") == 0);
    CHECK(before.at("actors") >= 1);
    CHECK(before.at(R"(state{state="running"})") == 1);

    ClientChild ada(server, "ada", game);
    REQUIRE(server.reaches("lost_packets_total", 1));
    REQUIRE(server.reaches("mean_round_trip_seconds", 0.02));
    CHECK(ClientChild(server, "bob", game).wait() == 1);
    REQUIRE(server.reaches(R"(refusals_total{reason="full"})", 1));
    const auto during = server.scrape();
    for (const char* one : {"clients", "joins_total", R"(refusals_total{reason="full"})"}) CHECK(during.at(one) == 1);
    for (const char* some : {"sent_bytes_total", "received_bytes_total", "sent_packets_total", "received_packets_total",
                             "sent_bunches_total", "game_ticks_total", "tick_duration_seconds_sum"}) {
        CAPTURE(some);
        CHECK(during.at(some) > before.at(some));
    }

    server.type("kick ada\n");
    REQUIRE(server.reaches(R"(departures_total{reason="kicked"})", 1));
    const auto after = server.scrape();
    CHECK(after.at("clients") == 0);
    CHECK(after.size() == before.size());
    for (const auto& [name, value] : during) {
        CAPTURE(name);
        if (name.find("_total") != std::string::npos) CHECK(after.at(name) >= value);
    }
    CHECK(after.at(R"(tick_duration_seconds_bucket{le="+Inf"})") == after.at("tick_duration_seconds_count"));
    CHECK(after.at("tick_duration_seconds_count") == after.at("game_ticks_total"));
}

TEST_CASE("the metrics hold the profile once it has been on") {
    const Words market{"--module", MARKET_MODULE};
    WatchedServer server(market + Words{"--level", "fair"});
    const ClientChild ada(server, "ada", market);
    CHECK_THAT(server.get("/metrics"), !ContainsSubstring("profile"));
    server.type("profile on\n");
    const std::string toll = R"({manager="Guild",subsystem="Toll"})";
    REQUIRE(eventually([&] { return server.scrape()["profile_sent_bytes_total" + toll] > 0; }));
    CHECK(server.scrape().at("profile_seconds_total" + toll) > 0);
}

TEST_CASE("the metrics tell who is away and who is back") {
    WatchedServer server(tower + Words{"--link-timeout", "1", "--reconnect-timeout", "100"});
    ClientChild ada(server, "ada", game);
    ada.wait_for("joined as");
    ada.signal(SIGSTOP);
    REQUIRE(server.reaches("away_clients", 1));
    CHECK(server.scrape().at("clients") == 1);

    ada.signal(SIGCONT);
    REQUIRE(server.reaches("reconnections_total", 1));
    CHECK(eventually([&] { return server.scrape().at("away_clients") == 0; }));
    ada.signal(SIGTERM);
    REQUIRE(server.reaches(R"(departures_total{reason="left"})", 1));
    const auto after = server.scrape();
    CHECK(after.at("clients") == 0);
    CHECK(after.at("joins_total") == 1);
}

TEST_CASE("the metrics count a replayed packet") {
    using namespace sheaf::detail;
    const WatchedServer server(game);
    const auto port = static_cast<std::uint16_t>(std::stoi(server.address().substr(server.address().find(':') + 1)));
    // Below the encryption, unlike --link, so that both copies are the same bytes.
    const auto link = secure_client(impair(connect_udp("127.0.0.1", port), {.duplicate = 1}, 0), nullptr,
                                    {.version = protocol_version});
    REQUIRE(eventually([&] {
        const std::optional<TransportEvent> event = link->poll({});
        link->flush({});
        return event.has_value();
    }));
    link->send_packet(server_peer, std::array<std::uint8_t, 1>{});
    link->flush({});
    CHECK(server.reaches(R"(rejected_packets_total{reason="replayed"})", 1));
    CHECK(server.scrape().at(R"(rejected_packets_total{reason="forged"})") == 0);
}

TEST_CASE("the manual lists every metric") {
    const std::string manual = read_file(MANUAL_FILE);
    std::istringstream words(WatchedServer(game).get("/metrics"));
    int count = 0;
    for (std::string word; words >> word;) {
        if (word != "TYPE" || !(words >> word)) continue;
        CHECK_THAT(manual, ContainsSubstring("`" + word.substr(6)));
        ++count;
    }
    CHECK(count > 20);
}

TEST_CASE("idle and slow callers hold up neither ticks, other callers nor the exit") {
    WatchedServer server(game);
    std::vector<Tcp> callers;
    const auto crowd = [&] {
        for (int i = 0; i < 50; ++i) callers.emplace_back(Tcp::connect(server.port)).send("GET /metrics HTTP/1.1\r\nX");
    };
    crowd();
    const Tcp never_reads = Tcp::connect(server.port);
    never_reads.send("GET /metrics HTTP/1.1\r\n\r\n");
    CHECK(server.health() == 200);
    CHECK(server.reaches("game_ticks_total", server.scrape().at("game_ticks_total") + 3));
    // Sending a little now and then keeps no connection alive.
    CHECK(eventually([&] { return !callers.back().send("x"); }));

    crowd();
    server.signal(SIGTERM);
    CHECK(server.wait() == 0);
}

TEST_CASE("a request that is wrong or too large is refused, and the next is served") {
    const WatchedServer server(game);
    CHECK(server.get("/").starts_with("HTTP/1.1 404"));
    CHECK(server.ask("nonsense\r\n\r\n").starts_with("HTTP/1.1 400"));
    CHECK(server.ask("POST /metrics HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n").starts_with("HTTP/1.1 405"));
    CHECK(server.get("/" + std::string(5000, 'x')).starts_with("HTTP/1.1 431"));
    CHECK(server.ask("HEAD /health HTTP/1.1\r\n\r\n").ends_with("\r\n\r\n"));
    const std::string ranged = server.ask("GET /health HTTP/1.1\r\nRange: bytes=0-1,900-999\r\n\r\n");
    CHECK(ranged.ends_with("\r\n\r\nok\n"));
    CHECK_THAT(server.ask("GET /metrics HTTP/1.1\r\nAccept-Encoding: gzip\r\n\r\n"),
               ContainsSubstring("Content-Type: text/plain; version=0.0.4") && ContainsSubstring("sheaf_healthy 1\n"));
}

TEST_CASE("a bad metrics address exits 2, and a busy one 1, with one line") {
    for (const char* address : {"9100", "127.0.0.1", "127.0.0.1:", ":0", "127.0.0:0", "127.0.0.1:65536"}) {
        check_refuses(SERVER_PROGRAM, {"--metrics", address}, 2, "--metrics");
    }
    const support::TempFolder folder;
    const WatchedServer first(game);
    const std::string address = "127.0.0.1:" + std::to_string(first.port);
    check_refuses(SERVER_PROGRAM, {"--metrics", address, "--trace", folder.write("trace", "precious")}, 1,
                  address + ": Address already in use");
    CHECK(folder.read("trace") == "precious");
}

TEST_CASE("a server that was built without the libraries plays, and says what its flags need") {
    CHECK(Child(BARE_SERVER_PROGRAM, game + Words{"--port", "0", "--ticks", "1"}).wait() == 0);
    check_refuses(BARE_SERVER_PROGRAM, {"--metrics", "127.0.0.1:0"}, 2, "install prometheus-cpp and Boost.Beast");
    check_refuses(BARE_SERVER_PROGRAM, {"--inspect", "127.0.0.1:0"}, 2, "--inspect is not in this build");
}

}  // namespace metrics_test
