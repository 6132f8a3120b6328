#include "rig.hpp"
#include "sidecar.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace agones_test {

using namespace operation;

const Words on_agones = game + Words{"--agones"};

TEST_CASE("a server on Agones posts ready once, then health, then shutdown") {
    const support::TempFolder folder;
    std::string trace_bytes;
    {
        Sidecar sidecar;
        sidecar.start([&](const Tcp& caller, const std::string& post) {
            if (post == "/shutdown") trace_bytes = folder.read("trace.zst");
            Sidecar::answer(caller, 200);
        });
        ServerChild server(on_agones + Words{"--wait-clients", "1", "--trace", folder.path("trace.zst")});
        REQUIRE(eventually([&] { return sidecar.count("/health") >= 2; }));
        GENERATE(true, false) ? server.signal(SIGTERM) : server.type("quit\n");
        CHECK(server.wait() == 0);

        Words posts = sidecar.posts();
        posts.erase(std::ranges::unique(posts).begin(), posts.end());
        CHECK(posts == Words{"/ready", "/health", "/shutdown"});
        CHECK(sidecar.count("/ready") == 1);
        CHECK_THAT(server.err(), !ContainsSubstring("warning"));
    }
    // Agones may remove the pod at once.
    CHECK(read_trace(folder.write("at_shutdown.zst", trace_bytes)).is_whole);
}

TEST_CASE("ready is posted again until a late sidecar accepts it, with one warning") {
    Sidecar sidecar;
    ServerChild server(on_agones);
    server.wait_for("cannot post /ready");
    sidecar.start([&](const Tcp& caller, const std::string&) {
        Sidecar::answer(caller, sidecar.count("/ready") < 3 ? 503 : 200);
    });
    REQUIRE(eventually([&] { return sidecar.count("/health") >= 1; }));
    server.signal(SIGTERM);

    CHECK(server.wait() == 0);
    CHECK(sidecar.count("/ready") == 3);
    CHECK(occurrences(server.err(), "warning") == 1);
}

TEST_CASE("while ticks stall the health check fails and no health is posted, but metrics are served") {
    Sidecar sidecar;
    sidecar.start();
    const WatchedServer server(on_agones + Words{"--wait-clients", "1"});
    CHECK(server.scrape().at("healthy") == 1);
    REQUIRE(eventually([&] { return sidecar.count("/health") >= 1; }));
    Stall stall(server);
    REQUIRE(eventually([&] { return server.health() == 503; }));
    CHECK(server.scrape().at("healthy") == 0);

    // Only a stretch of time can show that nothing comes. A post that was under way starts the stretch again.
    std::size_t count = 0;
    REQUIRE(eventually([&] {
        count = sidecar.count("/health");
        std::this_thread::sleep_for(std::chrono::milliseconds(2500));
        return sidecar.count("/health") == count;
    }));
    stall.end();
    CHECK(eventually([&] { return server.health() == 200; }));
    CHECK(eventually([&] { return sidecar.count("/health") > count; }));
    CHECK(sidecar.count("/ready") == 1);
}

TEST_CASE("a sidecar that never finishes an answer holds up neither the match nor the exit") {
    Sidecar sidecar;
    // A trickle defeats a time-out on each read.
    sidecar.start([](const Tcp& caller, const std::string&) {
        caller.send("HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n");
        eventually([&] { return !caller.send(" "); });
    });
    ServerChild server(on_agones + Words{"--wait-clients", "1", "--ticks", "5"});
    REQUIRE(eventually([&] { return sidecar.count("/ready") == 1; }));

    CHECK(ClientChild(server, "ada", game).wait() == 0);
    CHECK(server.wait() == 0);
    CHECK_THAT(server.err(), ContainsSubstring("gave up posting /shutdown"));
}

TEST_CASE("a match that fails posts shutdown, and a server that cannot start posts nothing") {
    Sidecar sidecar;
    sidecar.start();
    check_refuses(SERVER_PROGRAM, {"--agones", "--level", "cellar"}, 2, "cellar");
    check_refuses(BARE_SERVER_PROGRAM, {"--agones"}, 2, "--agones is not in this build");
    CHECK(sidecar.posts() == Words{});

    CHECK(ServerChild(on_agones + Words{"--ticks", "1", "--dump-state", "/dev/full"}).wait() == 1);
    CHECK(sidecar.count("/shutdown") == 1);
}

TEST_CASE("a sidecar port that is no port exits 2 with one line") {
    const Sidecar sidecar;
    for (const char* port : {"", "0", "65536", "port"}) {
        setenv("AGONES_SDK_HTTP_PORT", port, 1);
        check_refuses(SERVER_PROGRAM, {"--agones"}, 2, "AGONES_SDK_HTTP_PORT");
    }
}

TEST_CASE("the server takes the flags of the example fleet") {
    Words flags;
    std::istringstream words(read_file(FLEET_FILE));
    for (std::string word; words >> word;) {
        if (!word.starts_with("--")) continue;
        // Here it stays on loopback and takes free ports.
        if (word.starts_with("--bind=")) word = "--bind=127.0.0.1";
        if (word.starts_with("--port=")) word = "--port=0";
        if (word.starts_with("--metrics=")) word = "--metrics=127.0.0.1:0";
        flags.push_back(word);
    }
    Sidecar sidecar;
    sidecar.start();
    Child server(SERVER_PROGRAM, game + flags);
    server.wait_for("metrics on ");
    CHECK(eventually([&] { return sidecar.count("/ready") == 1; }));
}

}  // namespace agones_test
