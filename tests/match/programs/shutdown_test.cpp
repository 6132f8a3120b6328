#include "catch.hpp"
#include "child.hpp"
#include "temp_folder.hpp"

#include <sheaf/readers/dump_reader.hpp>

#include <csignal>

namespace shutdown_test {

using namespace process;

Words recording(const support::TempFolder& folder, const std::string& side) {
    return {
        "--module", DUEL_MODULE, "--dump-state", folder.path(side + ".json"), "--trace", folder.path(side + ".jsonl")};
}

TEST_CASE("a signal ends the server's match cleanly, with dumps and traces") {
    const support::TempFolder folder;
    ServerChild server(recording(folder, "server") + Words{"--wait-clients", "1", "--at", "3:status", "--tree"});
    ClientChild ada(server, "ada", recording(folder, "ada") + Words{"--tree"});
    server.wait_for("tick 3");
    server.signal(GENERATE(SIGINT, SIGTERM));

    CHECK(server.wait() == 0);
    CHECK(ada.wait() == 0);
    CHECK(sheaf::detail::compare_dumps(folder.read("server.json"), folder.read("ada.json")) == Words{});
    for (const char* trace : {"server.jsonl", "ada.jsonl"}) CHECK_THAT(folder.read(trace), ContainsSubstring("bunch"));
    CHECK_THAT(server.out(), ContainsSubstring("subsystem SharedRule #"));
    CHECK_THAT(ada.out(), ContainsSubstring("subsystem SharedRule #"));
}

TEST_CASE("a signal makes a client leave, and tell the server") {
    const support::TempFolder folder;
    ServerChild server(recording(folder, "server"));
    ClientChild ada(server, "ada", recording(folder, "ada"));
    ada.wait_for("joined");
    ada.signal(GENERATE(SIGINT, SIGTERM));

    CHECK(ada.wait() == 0);
    CHECK(server.wait_for("ada left").empty());
    CHECK_THAT(folder.read("ada.json"), ContainsSubstring("\"yard\""));
}

TEST_CASE("an interrupted server does not wait for a client that cannot ack") {
    const support::TempFolder folder;
    ServerChild server(recording(folder, "server"));
    ClientChild ada(server, "ada", recording(folder, "ada") + Words{"--link", "loss=100%"});
    server.wait_for("ada joined");
    server.signal(SIGINT);
    CHECK(server.wait() == 0);
    CHECK(ada.wait() == 0);
}

TEST_CASE("the console answers on standard output, and the end of its input stops nothing") {
    ServerChild server({"--module", DUEL_MODULE, "--wait-clients", "1", "--ticks", "2"});
    server.type("dance\n" + std::string(5000, 'x') + "\nget duel/yard/crate.weight\r\nstatus");
    server.close_input();
    server.wait_for("waiting for clients");
    CHECK_THAT(server.out(), ContainsSubstring("lists them\nerror: that line is too long\n5\n"));

    ClientChild ada(server, "ada", {"--module", DUEL_MODULE});
    CHECK(ada.wait() == 0);
    CHECK(server.wait() == 0);
}

}  // namespace shutdown_test
