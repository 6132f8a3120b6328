#include "rig.hpp"
#include "sidecar.hpp"

#include <sheaf/net/join_token.hpp>

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace agones_test {

using namespace operation;

const Words on_agones = game + Words{"--agones"};

TEST_CASE("a server on Agones publishes its key, posts ready once, then health, then shutdown") {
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
        CHECK(posts == Words{"/metadata/annotation", "/ready", "/health", "/shutdown"});
        CHECK(sidecar.count("/ready") == 1);
        CHECK_THAT(server.err(), !ContainsSubstring("warning"));
    }
    // Agones may remove the pod at once.
    CHECK(read_trace(folder.write("at_shutdown.zst", trace_bytes)).is_whole);
}

TEST_CASE("the key and ready are sent again until a late sidecar accepts them, with a warning each") {
    Sidecar sidecar;
    ServerChild server(on_agones);
    server.wait_for("cannot send /metadata/annotation");
    sidecar.start([&](const Tcp& caller, const std::string& post) {
        Sidecar::answer(caller, post != "/health" && post != "/shutdown" && sidecar.count(post) < 3 ? 503 : 200);
    });
    REQUIRE(eventually([&] { return sidecar.count("/health") >= 1; }));
    server.signal(SIGTERM);

    CHECK(server.wait() == 0);
    CHECK(sidecar.count("/ready") == 3);
    CHECK(sidecar.count("/metadata/annotation") == 3);
    CHECK(sidecar.posts().at(3) == "/ready");
    CHECK(occurrences(server.err(), "warning") == 2);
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
    REQUIRE(eventually([&] { return !sidecar.posts().empty(); }));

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

/// The example fleet's flags as Kubernetes would expand them, but with the tests' game and free loopback ports.
Words fleet_flags(const sheaf::PublicKey& issuer) {
    Words flags;
    std::istringstream words(read_file(FLEET_FILE));
    for (std::string word; words >> word;) {
        if (!word.starts_with("--")) continue;
        if (word.starts_with("--module=")) word = "--module=" DUEL_MODULE;
        if (word.starts_with("--bind=")) word = "--bind=127.0.0.1";
        if (word.starts_with("--port=")) word = "--port=0";
        if (word.starts_with("--metrics=")) word = "--metrics=127.0.0.1:0";
        if (word == "--token-issuer=$(ISSUER_PUBLIC_KEY)") word = "--token-issuer=" + issuer.text();
        flags.push_back(word);
    }
    return flags;
}

/// One server of the example fleet, once it is ready.
struct Pod {
    explicit Pod(const sheaf::PublicKey& issuer) : server(SERVER_PROGRAM, fleet_flags(issuer)) {
        sidecar.start();
        REQUIRE(eventually([&] { return sidecar.count("/ready") == 1; }));
    }

    sheaf::PublicKey published_key() const {
        const std::string start = R"({"key":"sheaf-public-key","value":")";
        const std::string json = sidecar.annotations().at(0);
        REQUIRE(json == start + json.substr(start.size(), 64) + "\"}");
        return sheaf::PublicKey::parse(json.substr(start.size(), 64)).value();
    }
    Words joining() { return game + Words{"--connect", server.wait_for("listening on ")}; }

    Sidecar sidecar;
    Child server;
};

TEST_CASE("each server of the example fleet publishes its own key, and admits only tokens that name it") {
    const sheaf::SecretKey issuer = sheaf::SecretKey::generate();
    Pod first(issuer.public_key());
    Pod second(issuer.public_key());
    CHECK(first.published_key() != second.published_key());

    const support::TempFolder folder;
    const std::string token = sheaf::make_join_token(issuer, {.identity = "ada", .server_key = first.published_key()});
    const Words with_token{"--token-file", folder.write("token", token)};
    CHECK(Child(CLIENT_PROGRAM, first.joining()).wait() == 1);
    CHECK(Child(CLIENT_PROGRAM, second.joining() + with_token).wait() == 1);
    Child ada(CLIENT_PROGRAM, first.joining() + with_token);
    CHECK_NOTHROW(ada.wait_for("joined as"));
}

TEST_CASE("the example issuer mounts its key with a mode that Sheaf accepts and that its user can read") {
    const std::string manifest = read_file(ISSUER_FILE);
    const auto number_after = [&](const std::string& key) {
        return std::stoi(manifest.substr(manifest.find(key + ": ") + key.size() + 2), nullptr, 0);
    };
    // The file's owner is root, and its group is the pod's fsGroup.
    const auto mode = static_cast<mode_t>(number_after("defaultMode"));
    CHECK(number_after("fsGroup") == number_after("runAsGroup"));
    CHECK((mode & S_IRGRP) != 0);

    const support::TempFolder folder;
    sheaf::SecretKey::generate().save(folder.path("key"));
    REQUIRE(chmod(folder.path("key").c_str(), mode) == 0);
    CHECK_NOTHROW(sheaf::SecretKey::load(folder.path("key")));
}

}  // namespace agones_test
