#include "catch.hpp"
#include "child.hpp"
#include "temp_folder.hpp"

#include <csignal>
#include <string>

namespace sheaf::bench {
namespace {

using process::Words;
using process::operator+;

Words brief(const std::string& scene) {
    return {scene, "--actors", "200", "--clients", "2", "--ticks", "10", "--warm-up", "5"};
}

double figure(const std::string& json, const std::string& contender, const std::string& key) {
    const std::size_t at = json.find('"' + key + "\":", json.find('"' + contender + "\":{"));
    REQUIRE(at != std::string::npos);
    return std::stod(json.substr(at + key.size() + 3));
}

}  // namespace

TEST_CASE("sheaf-bench gives its figures as JSON, and the floor moves the same datagrams") {
    process::Child bench(BENCH_PROGRAM, brief("broadcast") + Words{"--changes", "20", "--json"});
    REQUIRE(bench.wait() == 0);
    const std::string& json = bench.out();
    CHECK(json.starts_with(R"({"scene":"broadcast",)"));
    CHECK_THAT(json, ContainsSubstring(R"("exact":true)"));
    CHECK(figure(json, "sheaf", "cpu_ms") > 0);
    CHECK(figure(json, "sheaf", "rss_mib") > 0);
    CHECK(figure(json, "sheaf", "updates") > 0);
    CHECK(figure(json, "sheaf", "updates") <= 40);
    CHECK(figure(json, "sheaf", "bytes_per_update") > 3);
    CHECK(figure(json, "enet_floor", "cpu_ms") > 0);

    const double datagrams = figure(json, "sheaf", "datagrams_sent");
    CHECK(datagrams >= 2);
    CHECK_THAT(figure(json, "enet_floor", "datagrams_sent"), WithinAbs(datagrams, datagrams / 4));
    const double size = figure(json, "sheaf", "bytes_sent") / datagrams;
    CHECK_THAT(figure(json, "enet_floor", "bytes_sent") / figure(json, "enet_floor", "datagrams_sent"),
               WithinAbs(size, size / 4));
}

TEST_CASE("sheaf-bench plays over a bad link, traces, and prints a table") {
    const support::TempFolder folder;
    process::Child bench(BENCH_PROGRAM, brief("royale") + Words{"--changes", "20", "--no-floor", "--link",
                                                                "delay=10ms,dup=5%", "--trace", folder.path("trace")});
    REQUIRE(bench.wait() == 0);
    CHECK_THAT(bench.out(), ContainsSubstring("Bytes an update"));
    CHECK(bench.out().ends_with(" exact\n"));
    CHECK_THAT(folder.read("trace"), ContainsSubstring("LocalWalker"));
}

TEST_CASE("a join counts each actor as one update") {
    process::Child bench(BENCH_PROGRAM, brief("join") + Words{"--no-floor", "--json", "--repeats", "2"});
    REQUIRE(bench.wait() == 0);
    CHECK(figure(bench.out(), "sheaf", "updates") == 400);
}

TEST_CASE("light clients join and ack beside the full ones, also in lock-step and with threads") {
    process::Child bench(BENCH_PROGRAM,
                         {"massive", "--actors", "200", "--clients", "27", "--changes", "200", "--ticks", "10",
                          "--warm-up", "5", "--lock-step", "--threads", "2", "--no-floor", "--json"});
    REQUIRE(bench.wait() == 0);
    const std::string& json = bench.out();
    CHECK_THAT(json, ContainsSubstring(R"("full_clients":2,"threads":2,)"));
    CHECK_THAT(json, ContainsSubstring(R"("exact":true)"));
    // Each client sees its own avatar move, at least.
    CHECK(figure(json, "sheaf", "updates") > 25);
    CHECK(figure(json, "sheaf", "datagrams_sent") > 25);
    CHECK(figure(json, "sheaf", "datagrams_received") > 20);
}

TEST_CASE("sheaf-bench plays managers through the relay") {
    process::Child bench(BENCH_PROGRAM,
                         brief("managers") + Words{"--changes", "100", "--no-floor", "--json", "--link", "delay=2ms"});
    REQUIRE(bench.wait() == 0);
    CHECK_THAT(bench.out(), ContainsSubstring(R"("exact":true)"));
    CHECK(figure(bench.out(), "sheaf", "updates") > 0);
    CHECK(figure(bench.out(), "sheaf", "inputs") > 0);
}

TEST_CASE("sheaf-bench gives the chosen rows of the real classes, with a ratio where the baseline is among them") {
    process::Child bench(BENCH_PROGRAM, brief("classes") + Words{"--changes", "20", "--json", "--row", "flat", "--row",
                                                                 "subsystem", "--row", "one-of-many"});
    REQUIRE(bench.wait() == 0);
    const std::string& json = bench.out();
    const std::size_t subsystem = json.find(R"("name":"subsystem")");
    const std::size_t last = json.find(R"("name":"one-of-many")");
    REQUIRE(last != std::string::npos);
    CHECK(json.find("cpu_ratio", subsystem) < last);
    CHECK(json.find("cpu_ratio", last) == std::string::npos);
}

TEST_CASE("sheaf-bench saves only what has moved, and loads it back") {
    process::Child bench(BENCH_PROGRAM, {"saves", "--actors", "200", "--changes", "20", "--ticks", "3", "--warm-up",
                                         "1", "--repeats", "1", "--json"});
    REQUIRE(bench.wait() == 0);
    for (const std::string row : {"properties", "field"}) {
        const std::string json = bench.out().substr(bench.out().find(R"("name":")" + row));
        const double records = std::stod(json.substr(json.find(':', json.find("records")) + 1));
        // The header and the world hold the time, so they change too.
        CHECK(records >= 20);
        CHECK(records <= 23);
        CHECK_THAT(json, ContainsSubstring(R"("exact":true)"));
    }
}

TEST_CASE("sheaf-bench plays the arena and broadcast with each kind of tracing") {
    process::Child bench(BENCH_PROGRAM, {"tracing", "--actors", "20", "--clients", "2", "--changes", "2", "--ticks",
                                         "2", "--warm-up", "1", "--repeats", "1", "--json"});
    REQUIRE(bench.wait() == 0);
    for (const std::string scene : {"arena", "broadcast"}) {
        for (const std::string row : {"off", "buffer", "inspect", "file"}) {
            const std::size_t start = bench.out().find(R"("scene":")" + scene + R"(","name":")" + row);
            REQUIRE(start != std::string::npos);
            const std::string json = bench.out().substr(start);
            CHECK(std::stod(json.substr(json.find(':', json.find("thread_cpu_ms")) + 1)) > 0);
        }
    }
}

TEST_CASE("sheaf-bench names what it cannot run") {
    const auto [arguments, complaint] = GENERATE(table<Words, std::string>({
        {{"duel"}, "there is no scene \"duel\""},
        {{"broadcast", "--actors", "10"}, "200 actors cannot move where there are 10"},
        {{"royale", "--changes", "10"}, "every avatar moves"},
        {{"join", "--changes", "10"}, "--changes must be 0 in join"},
        {{"idle", "--clients", "5000"}, "at most 4000 clients"},
        {{"idle", "--ticks", "0"}, "must be above 0"},
        {{"idle", "--link", "loss=most"}, "--link: "},
        {{"idle", "--link", "loss=1%", "--peers"}, "leave out --peers"},
        {{"idle", "--threads", "0"}, "--threads must be from 1 to 64"},
        {{"join", "--lock-step"}, "--lock-step needs a scene with moves"},
        {{"idle", "--row", "flat"}, "--row is only for classes"},
        {{"classes", "--row", "round"}, "there is no row \"round\""},
        {{"classes", "--peers"}, "classes takes none of"},
        {{"saves", "--threads", "2"}, "saves takes none of"},
        {{"saves", "--clients", "2"}, "saves has no clients"},
        {{"tracing", "--peers"}, "tracing takes none of"},
    }));
    process::Child bench(BENCH_PROGRAM, arguments);
    CHECK(bench.wait() == 2);
    CHECK_THAT(bench.err(), ContainsSubstring(complaint));
}

TEST_CASE("measuring the peers says that it needs Node") {
    const support::TempFolder empty;
    process::Child bench("/usr/bin/env", {"PATH=" + empty.root(), BENCH_PROGRAM, "join", "--peers"});
    CHECK(bench.wait() == 1);
    CHECK_THAT(bench.err(), ContainsSubstring("--peers needs Node"));
}

TEST_CASE("an interrupted run gives no figures") {
    process::Child bench(BENCH_PROGRAM, {"broadcast", "--actors", "200", "--clients", "1", "--ticks", "3000"});
    bench.wait_for("warming up");
    bench.signal(SIGINT);
    CHECK(bench.wait() == 1);
    CHECK(bench.out() == "");
    CHECK_THAT(bench.err(), ContainsSubstring("interrupted"));
}

}  // namespace sheaf::bench
