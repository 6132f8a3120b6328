#include "http/http_listener.hpp"
#include "operation/rig.hpp"

#include <sheaf/server/server.hpp>

#include <atomic>
#include <csignal>
#include <fstream>

namespace inspector_test {

using namespace operation;

std::string send_and_read(std::uint16_t port, const std::string& request) {
    const Tcp tcp = Tcp::connect(port);
    tcp.send(request);
    return tcp.receive();
}

int status_of(const std::string& response) {
    return std::stoi(response.substr(std::string_view("HTTP/1.1 ").size()));
}

/// What follows the first `"name":` in JSON, up to the end of a plain value and without its quotes.
std::string member(const std::string& json, const std::string& name) {
    const std::size_t start = json.find('"' + name + "\":");
    REQUIRE(start != std::string::npos);
    const std::size_t first = json.find_first_not_of('"', start + name.size() + 3);
    return json.substr(first, json.find_first_of("\",}", first) - first);
}

class InspectedServer : public ServerChild {
public:
    explicit InspectedServer(const Words& arguments)
        : ServerChild(arguments + Words{"--inspect", "127.0.0.1:0"}),
          port(static_cast<std::uint16_t>(std::stoi(wait_for("inspector on http://127.0.0.1:")))),
          host("127.0.0.1:" + std::to_string(port)) {}

    /// As the page's script makes it.
    [[nodiscard]] std::string request(const std::string& target, const std::string& headers = {}) const {
        return "GET " + target + " HTTP/1.1\r\nHost: " + host + "\r\nX-Sheaf-Inspector: 1\r\n" + headers + "\r\n";
    }
    [[nodiscard]] std::string get(const std::string& target, const std::string& headers = {}) const {
        return send_and_read(port, request(target, headers));
    }
    [[nodiscard]] std::uint64_t tick() const { return std::stoull(member(get("/status"), "tick")); }
    void let_ticks_pass(std::uint64_t count) const {
        const std::uint64_t goal = tick() + count;
        REQUIRE(eventually([&] { return tick() >= goal; }));
    }

    std::uint16_t port;
    std::string host;
};

TEST_CASE("the inspector says where it is, and only when asked for") {
    const Words brief = game + Words{"--port", "0", "--ticks", "1"};
    Child plain(SERVER_PROGRAM, brief);
    CHECK(plain.wait() == 0);
    CHECK_THAT(plain.out(), !ContainsSubstring("inspector"));

    Child local(SERVER_PROGRAM, brief + Words{"--inspect", "localhost:0"});
    CHECK(local.wait() == 0);
    CHECK_THAT(local.out(), ContainsSubstring("\ninspector on http://127.0.0.1:"));
    CHECK_THAT(local.err(), !ContainsSubstring("no password"));

    // A machine may have no IPv6.
    Child six(SERVER_PROGRAM, brief + Words{"--inspect", "[::1]:0"});
    const bool has_ipv6 = six.wait() == 0;
    CHECK_THAT(has_ipv6 ? six.out() : six.err(),
               ContainsSubstring(has_ipv6 ? "inspector on http://[::1]:" : "cannot serve the inspector on [::1]:0"));
    CHECK_THAT(six.err(), !ContainsSubstring("no password"));

    Child open(SERVER_PROGRAM, brief + Words{"--inspect", "0.0.0.0:0"});
    CHECK(open.wait() == 0);
    CHECK_THAT(open.err(), ContainsSubstring("has no password"));
}

TEST_CASE("a bad inspector address exits 2, and a busy one 1, with one line") {
    for (const char* address : {"", "8080", "127.0.0.1", "127.0.0.1:", ":0", "::1:0", "game:0", "127.0.0.1:65536"})
        check_refuses(SERVER_PROGRAM, {"--inspect", address}, 2, "--inspect");
    check_refuses(SERVER_PROGRAM, {"--inspect", "127.0.0.1:0", "--trace-buffer", "0"}, 2, "cannot be 0");
    check_refuses(SERVER_PROGRAM, {"--trace-buffer", "-1"}, 2, "trace buffer");
    check_refuses(SERVER_PROGRAM, {"--trace-buffer-mib", "0"}, 2, "--trace-buffer-mib");

    const support::TempFolder folder;
    const InspectedServer first(game);
    check_refuses(SERVER_PROGRAM, {"--inspect", first.host, "--trace", folder.write("trace", "precious")}, 1,
                  first.host + ": Address already in use");
    CHECK(folder.read("trace") == "precious");
}

TEST_CASE("the inspector refuses what another site's page could ask") {
    const InspectedServer server(tower);
    server.let_ticks_pass(1);
    const auto as_host = [&](const std::string& target, const std::string& host) {
        return status_of(
            send_and_read(server.port, "GET " + target + " HTTP/1.1\r\n" + host + "X-Sheaf-Inspector: 1\r\n\r\n"));
    };
    const std::string own = "http://" + server.host;
    for (const std::string target : {"/", "/status", "/feed"}) {
        CAPTURE(target);
        for (const std::string host : {"localhost:8080", "[::1]:1", "127.0.0.2"})
            CHECK(as_host(target, "Host: " + host + "\r\n") == 200);
        for (const std::string host : {"game.test", "localhost.game.test:80", "127.0.0.1.game.test", "",
                                       "localhost:80@game.test", "localhost\r\nHost: game.test"}) {
            CAPTURE(host);
            CHECK(as_host(target, "Host: " + host + "\r\n") == 403);
        }
        CHECK(as_host(target, "") == 403);

        CHECK(status_of(server.get(target, "Origin: " + own + "\r\nSec-Fetch-Site: same-origin\r\n")) == 200);
        for (const std::string& header :
             Words{"Origin: http://game.test", "origin: null", "Origin: http://127.0.0.1:1", "Origin: " + own + "0",
                   "Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Referer: " + own + ".game.test/"}) {
            CAPTURE(header);
            const std::string response = server.get(target, header + "\r\n");
            CHECK(status_of(response) == 403);
            CHECK_THAT(response, !ContainsSubstring("Access-Control"));
        }
    }
    for (const std::string target : {"/status", "/feed", "/why?subject=clock"})
        CHECK(status_of(send_and_read(server.port, "GET " + target + " HTTP/1.1\r\nHost: localhost\r\n\r\n")) == 403);
    for (const std::string method : {"POST", "PUT", "OPTIONS"})
        CHECK(status_of(send_and_read(server.port, method + server.request("/status").substr(3))) == 405);

    const std::string page = server.get("/");
    const std::string head = page.substr(0, page.find("\r\n\r\n"));
    for (const char* part : {"default-src 'none'; script-src 'sha256-", "connect-src 'self'", "frame-ancestors 'none'",
                             "X-Frame-Options: DENY", "nosniff", "Resource-Policy: same-origin", "no-store"}) {
        CHECK_THAT(head, ContainsSubstring(part));
    }
    CHECK_THAT(head, !ContainsSubstring("Access-Control") && !ContainsSubstring("unsafe"));
}

TEST_CASE("a mistaken request names its cause, and the next is served") {
    const InspectedServer server(tower);
    const ClientChild ada(server, "ada", game);
    REQUIRE(eventually([&] { return status_of(server.get("/why?subject=clock%2eticks&client=ada")) == 200; }));
    CHECK(status_of(server.get("/../feed")) == 404);
    CHECK(status_of(server.get("/" + std::string(33000, 'x'))) == 431);
    for (const char* target : {"/feed?until=-1", "/feed?conn=ada", "/why?at=99999999999999999999999", "/why?at="})
        CHECK_THAT(server.get(target), ContainsSubstring(" 400 ") && ContainsSubstring("is not a whole number"));
    CHECK_THAT(server.get("/why?subject=%zz+%ff%&client=ada"), ContainsSubstring(" 404 ") && ContainsSubstring("%zz "));
    CHECK_THAT(server.get("/why?subject=clock&client=eve"), ContainsSubstring(" 404 ") && ContainsSubstring("eve"));

    server.type("trace buffer off\n");
    CHECK(eventually([&] { return server.get("/feed").ends_with("trace buffer SECONDS\n"); }));
    server.type("trace buffer 5\n");
    CHECK(eventually([&] { return status_of(server.get("/feed")) == 200; }));
}

TEST_CASE("a stream goes on where it was, and only so many are kept") {
    const InspectedServer server(tower);
    server.let_ticks_pass(2);
    const std::string first = server.get("/feed");
    CHECK(member(first, "whole") == "true");
    CHECK_THAT(first, ContainsSubstring("duel/tower/clock"));

    server.let_ticks_pass(3);
    const std::string second = server.get("/feed?after=" + member(first, "next"));
    CHECK(member(second, "whole") == "false");
    CHECK_THAT(second, ContainsSubstring("\"ticks\":") && !ContainsSubstring("duel/tower/clock"));
    // A page that asks again has lost a piece.
    CHECK(member(server.get("/feed?after=" + member(first, "next")), "whole") == "true");

    for (int page = 0; page < 8; ++page) CHECK(member(server.get("/feed?after=x"), "whole") == "true");
    CHECK(member(server.get("/feed?after=" + member(second, "next")), "whole") == "true");
}

TEST_CASE("Managers are timed only while a page asks, and the console's profile is left alone") {
    InspectedServer server(tower);
    const auto timed_ticks = [&] { return std::stoi(member(server.get("/status?profile=1"), "profile_ticks")); };
    server.let_ticks_pass(10);
    CHECK(timed_ticks() < 3);
    REQUIRE(eventually([&] { return timed_ticks() > 5; }));
    CHECK_THAT(server.get("/status?profile=1"), ContainsSubstring(R"("manager":"Clock")"));

    // The two commands run between the same two ticks.
    server.type("profile\nprofile off\n");
    CHECK(server.wait_for("and covers ") == "0 ticks");
    const int before = timed_ticks();
    REQUIRE(eventually([&] { return timed_ticks() > before + 5; }));
    server.type("profile\nquit\n");
    CHECK(server.wait() == 0);
    CHECK(occurrences(server.out(), "covers 0 ticks") == 2);
    CHECK(server.out().ends_with("ending the match\n"));
    CHECK_THAT(server.out(), ContainsSubstring("0.000       0.00            0        0.0  Clock\n"));
}

TEST_CASE("the inspector answers while a tick is stuck, and says so") {
    const InspectedServer server(tower);
    server.let_ticks_pass(2);
    Stall stall(server);
    REQUIRE(eventually([&] { return member(server.get("/status"), "stalled") == "true"; }));
    CHECK_THAT(server.get("/feed"), ContainsSubstring("duel/tower/clock"));
    stall.end();
    CHECK(eventually([&] { return member(server.get("/status"), "stalled") == "false"; }));
}

TEST_CASE("browsers that never read hold up neither ticks, another browser nor the exit") {
    InspectedServer server(tower);
    server.let_ticks_pass(1);
    std::vector<Tcp> browsers;
    for (int count = 0; count < 60; ++count) {
        const std::string request = server.request(count % 2 == 0 ? "/feed" : "/");
        browsers.emplace_back(Tcp::connect(server.port)).send(count % 3 == 0 ? request.substr(0, 20) : request);
    }
    server.let_ticks_pass(5);
    CHECK(status_of(server.get("/feed")) == 200);
    server.signal(SIGTERM);
    CHECK(server.wait() == 0);
}

TEST_CASE("the listener holds a bounded amount for callers who do not read") {
    using namespace sheaf::program;
    // Far more than the system's socket buffers take.
    constexpr std::size_t size = std::size_t{20} << 20U;
    std::atomic<int> made = 0;
    const HttpListener listener({"127.0.0.1", 0}, {.timeout = std::chrono::seconds(600)},
                                [&](const HttpRequest& request) {
                                    if (request.path != "/large") return HttpResponse{200, "small"};
                                    ++made;
                                    return HttpResponse{200, std::string(size, 'x')};
                                });
    const auto ask_for_large = [&] {
        Tcp tcp = Tcp::connect(listener.port());
        tcp.send("GET /large HTTP/1.1\r\n\r\n");
        return tcp;
    };
    const Tcp first = ask_for_large();
    REQUIRE(eventually([&] { return made == 1; }));
    const Tcp second = ask_for_large();
    REQUIRE(eventually([&] { return made == 2; }));

    CHECK(status_of(ask_for_large().receive()) == 503);
    CHECK(made == 2);
    CHECK(first.receive().size() < size);
    CHECK(eventually([&] { return send_and_read(listener.port(), "GET / HTTP/1.1\r\n\r\n").ends_with("small"); }));
    CHECK(second.receive().size() > size);
}

TEST_CASE("a slow request delays only other slow ones, of which the oldest are dropped") {
    using namespace sheaf::program;
    std::atomic<int> started = 0;
    std::atomic<bool> may_end = false;
    const auto is_slow = [](const HttpRequest& request) { return request.path == "/slow"; };
    const HttpListener listener(
        {"127.0.0.1", 0}, {.timeout = std::chrono::seconds(600), .is_slow = is_slow}, [&](const HttpRequest& request) {
            if (is_slow(request)) ++started;
            return HttpResponse{!is_slow(request) || eventually([&] { return may_end.load(); }) ? 200U : 500U};
        });
    std::vector<Tcp> callers;
    for (int count = 0; count < 50; ++count) {
        callers.emplace_back(Tcp::connect(listener.port())).send("GET /slow HTTP/1.1\r\n\r\n");
        CHECK(status_of(send_and_read(listener.port(), "GET / HTTP/1.1\r\n\r\n")) == 200);
    }
    CHECK(eventually([&] { return started == 1; }));
    may_end = true;
    CHECK(status_of(callers.back().receive()) == 200);
    CHECK(callers.at(1).receive().empty());
    CHECK(started <= 33);
}

// The console

TEST_CASE("the console's why answers as sheaf-trace does on the saved buffer, and answers keep their order") {
    const support::TempFolder folder;
    const std::string file = folder.path("saved.jsonl.zst");
    ServerChild server(tower + Words{"--trace-buffer", "60", "--wait-clients", "1", "--at", "12:status"});
    const ClientChild ada(server, "ada", game);
    server.wait_for("players: 1");
    server.type("why clock.ticks --client ada --at 10\ntrace save " + file + "\nwhy bell --client ada\nwhy\nquit\n");
    CHECK(server.wait() == 0);

    Child why(TRACE_PROGRAM, {"why", "clock.ticks", file, "--client", "ada", "--at", "10"});
    CHECK(why.wait() == 0);
    CHECK_THAT(why.out(), ContainsSubstring("duel/tower/clock.ticks"));
    CHECK_THAT(server.out(), ContainsSubstring(why.out() + "wrote ticks 0 to "));
    CHECK_THAT(server.out(), ContainsSubstring(" to " + file + "\nerror: ") && ContainsSubstring("bell"));
    CHECK(server.out().ends_with("error: usage: why PATH --client NAME\nending the match\n"));
    CHECK(Child(TRACE_PROGRAM, {"check", file}).wait() == 0);
}

TEST_CASE("without a buffer, trace save says what to turn on, and why turns it on") {
    const support::TempFolder folder;
    ServerChild server(tower + Words{"--wait-clients", "1", "--at", "12:status"});
    const ClientChild ada(server, "ada", game);
    server.wait_for("players: 1");
    server.type("trace save " + folder.path("none") + "\nwhy clock --nonsense\ntrace buffer soon\ntrace buffer -1\n" +
                "trace save " + folder.path("none") + "\nwhy clock --client ada --json\ntrace save " +
                folder.path("late") + "\nquit\n");
    CHECK(server.wait() == 0);
    CHECK(occurrences(server.out(), "start it with --trace-buffer SECONDS") == 2);
    CHECK(occurrences(server.out(), "error: ") == 5);
    CHECK(!std::filesystem::exists(folder.path("none")));
    CHECK_THAT(server.out(), ContainsSubstring(R"("has":true)"));
    CHECK_THAT(server.err(), ContainsSubstring("the trace buffer was off"));
    CHECK_THAT(folder.read("late"), ContainsSubstring("\"began_at\":") && ContainsSubstring("duel/tower/clock"));
}

TEST_CASE("a slow command stalls no tick, and is answered even if the match has ended") {
    const support::TempFolder folder;
    const std::string pipe = folder.path("pipe");
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    // Nobody opens the pipe until the last tick has run. It then has room for so short a trace.
    ServerChild server(
        tower + Words{"--trace-buffer", "60", "--at", "2:trace save " + pipe, "--at", "8:status", "--ticks", "8"});
    server.wait_for("tick 8 at 30 Hz");
    CHECK_THAT(server.out(), !ContainsSubstring("wrote"));
    const std::fstream reader(pipe, std::ios::in | std::ios::out);
    CHECK(server.wait() == 0);
    CHECK_THAT(server.out(), ContainsSubstring("wrote ticks 0 to "));
}

TEST_CASE("a program with its own Server can save the buffer, though not over its other files") {
    const support::TempFolder folder;
    std::string answers;
    sheaf::ServerOptions options;
    options.net_mode = sheaf::NetMode::standalone;
    options.trace_buffer = sheaf::Seconds(60);
    options.dump_file = folder.path("dump.json");
    options.answer_sink = [&](std::string_view text) { answers += text; };
    sheaf::Server server(options);
    const auto run = [&](const std::string& command) {
        answers = server.execute(command).text;
        REQUIRE(eventually([&] { return server.tick(), !server.has_pending_answers(); }));
        return answers;
    };
    CHECK(run("trace save " + folder.path("saved")).starts_with("wrote ticks 0 to "));
    CHECK(folder.read("saved").starts_with(R"({"type":"header")"));
    CHECK(run("trace save " + options.dump_file).starts_with("error: "));
    CHECK_THAT(run("trace save " + folder.path("no/such")),
               ContainsSubstring("error: ") && ContainsSubstring("no/such"));
    CHECK_THAT(run("why GameState"), ContainsSubstring("use trace save FILE and sheaf-trace why"));
}

}  // namespace inspector_test
