#include "catch.hpp"
#include "child.hpp"
#include "temp_folder.hpp"

#include <sheaf/core/base/version.hpp>
#include <sheaf/net/detail/udp_transport.hpp>

#include <algorithm>
#include <csignal>

namespace failure_test {

using namespace process;

const Words duel{"--module", DUEL_MODULE};

/// A port that is this test's, and on which nothing answers.
struct SilentPort {
    std::unique_ptr<sheaf::detail::UdpTransport> holder = sheaf::detail::listen_udp("127.0.0.1", 0, 1);
    std::string number = std::to_string(holder->port());
    std::string address = "127.0.0.1:" + number;
};

void check_one_line(const std::string& program, const Words& arguments, int exit_code, const std::string& cause) {
    Child child(program, arguments);
    CAPTURE(program, arguments);
    CHECK(child.wait() == exit_code);
    CHECK_THAT(child.err(), ContainsSubstring(cause));
    CHECK(std::ranges::count(child.err(), '\n') == 1);
    CHECK(child.out().empty());
}

TEST_CASE("both programs have help and a version") {
    const std::string program = GENERATE(as<std::string>(), SERVER_PROGRAM, CLIENT_PROGRAM);
    Child help(program, {"--help"});
    CHECK(help.wait() == 0);
    CHECK_THAT(help.out(), ContainsSubstring("--dump-state FILE"));
    Child version(program, {"--version"});
    CHECK(version.wait() == 0);
    CHECK_THAT(version.out(), ContainsSubstring(std::string(sheaf::version())));
}

TEST_CASE("a bad flag or file on either program exits 2 with one line") {
    const support::TempFolder folder;
    const SilentPort port;
    const auto check = [&](const Words& arguments, const std::string& cause) {
        check_one_line(SERVER_PROGRAM, duel + Words{"--port", "0", "--ticks", "1"} + arguments, 2, cause);
        check_one_line(CLIENT_PROGRAM, duel + Words{"--connect", port.address} + arguments, 2, cause);
    };
    check({"--colour"}, "--colour");
    check({"stray"}, "stray");
    check({"--link", "loss=lots"}, "loss");
    check({"--seed", "-1"}, "\"-1\" is not a whole number");
    check({"--name", "a\nb"}, "control characters");
    check({"--module", folder.path("libnone.so")}, "libnone.so");
    check({"--module", folder.write("text.so", "not a library")}, "text.so");
    check({"--content", folder.path("nowhere")}, "nowhere");
    check({"--trace", folder.path("nowhere/t")}, "nowhere/t: No such file or directory");
    check({"--dump-state", folder.root()}, "Is a directory");
    check({"--trace", folder.path("same"), "--dump-state", folder.path("./same")}, "cannot both");
}

TEST_CASE("a bad flag or level on the server exits 2 with one line") {
    const support::TempFolder folder;
    const auto check = [&](const Words& arguments, const std::string& cause) {
        check_one_line(SERVER_PROGRAM, duel + Words{"--port", "0"} + arguments, 2, cause);
    };
    check({"--level", folder.write("bad.toml", "format = 1\n[[actor]\n")}, "bad.toml:2");
    check({"--level", "cellar"}, "cellar");
    check({"--tick-rate", "0"}, "tick rate");
    check({"--threads", "0"}, "threads must be from 1 to 64");
    check({"--threads", "many"}, "--threads");
    check({"--ticks", "1.5"}, "--ticks");
    check({"--at", "status"}, "TICK:COMMAND");
    check({"--at", "soon:status"}, "soon");
    check({"--bind", "127.0.0"}, "IPv4");
    check({"--mode", "peer"}, "peer");
    check_one_line(SERVER_PROGRAM, duel + Words{"--port", "65536"}, 2, "--port");
}

TEST_CASE("a bad address on the client exits 2 with one line") {
    for (const char* address : {"127.0.0.1", "127.0.0.1:", "127.0.0.1:0", "127.0.0.1:65536"}) {
        check_one_line(CLIENT_PROGRAM, duel + Words{"--connect", address}, 2, "--connect");
    }
}

TEST_CASE("a port in use exits 1 with one line, and leaves the output files alone") {
    const support::TempFolder folder;
    const SilentPort port;
    const Words files{"--trace", folder.write("trace", "precious"), "--dump-state", folder.path("dump")};
    check_one_line(SERVER_PROGRAM, duel + files + Words{"--port", port.number}, 1, port.address);
    CHECK(folder.read("trace") == "precious");
    CHECK(!std::filesystem::exists(folder.path("dump")));
}

TEST_CASE("a client with no server exits 1 with one line") {
    const SilentPort port;
    check_one_line(CLIENT_PROGRAM, duel + Words{"--connect", port.address}, 1, "no server answered at " + port.address);
}

TEST_CASE("a refused or kicked client exits 1 with the reason") {
    ServerChild server(duel + Words{"--max-clients", "1"});
    ClientChild ada(server, "ada", duel);
    server.wait_for("ada joined");
    const Words connect{"--connect", server.address()};
    check_one_line(CLIENT_PROGRAM, duel + connect + Words{"--name", "ada"}, 1, "the name ada is taken");
    check_one_line(CLIENT_PROGRAM, duel + connect, 1, "the server is full");

    server.type("kick ada\n");
    CHECK(ada.wait() == 1);
    CHECK_THAT(ada.err(), ContainsSubstring("kicked: "));
}

TEST_CASE("an exception from gameplay is logged with its path, and the match goes on") {
    const support::TempFolder folder;
    const std::string side = GENERATE(as<std::string>(), "server", "client");
    folder.write("frail.toml", "format = 1\n[[actor]]\nname = 'clock'\nclass = 'Clock'\n" + side + "_breaks_at = 3\n");
    const Words game = duel + Words{"--content", folder.root()};
    ServerChild server(game + Words{"--level", "frail", "--wait-clients", "1", "--ticks", "20"});
    ClientChild ada(server, "ada", game);

    CHECK(server.wait() == 0);
    CHECK(ada.wait() == 0);
    CHECK_THAT(side == "server" ? server.err() : ada.err(),
               ContainsSubstring("frail/clock: on_tick threw: the spring snapped"));
}

TEST_CASE("a dump that cannot be written at the end exits 1") {
    Child server(SERVER_PROGRAM, duel + Words{"--port", "0", "--ticks", "1", "--dump-state", "/dev/full"});
    CHECK(server.wait() == 1);
    CHECK_THAT(server.err(), ContainsSubstring("/dev/full: No space left on device"));
}

TEST_CASE("a server whose client never acks the end exits 1") {
    ServerChild server(duel + Words{"--level", "tower", "--wait-clients", "1", "--ticks", "5", "--at", "5:status",
                                    "--link-timeout", "1", "--reconnect-timeout", "0"});
    const ClientChild ada(server, "ada", duel + Words{"--link", "loss=100%"});
    server.wait_for("tick 5");
    ada.signal(SIGKILL);
    CHECK(server.wait() == 1);
    CHECK_THAT(server.err(), ContainsSubstring("not every client acked the match's end: ada"));
}

}  // namespace failure_test
