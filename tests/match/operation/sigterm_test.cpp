#include "rig.hpp"

#include <sheaf/readers/dump_reader.hpp>

#include <csignal>

namespace sigterm_test {

using namespace operation;

struct Outputs {
    Words flags() const { return {"--trace", trace, "--record", folder.path("replay"), "--dump-state", dump}; }

    void check_whole() const {
        const Trace written = read_trace(trace);
        CHECK(written.is_whole);
        CHECK(written.text.ends_with("}\n"));
        CHECK_THAT(read_file(dump), ContainsSubstring("\"tower\""));
        Child player(CLIENT_PROGRAM, game + Words{"--replay", folder.path("replay"), "--speed", "max"});
        CHECK(player.wait() == 0);
        CHECK_THAT(player.err(), ContainsSubstring("played to tick") && !ContainsSubstring("cut short"));
    }

    std::string trace_name;
    support::TempFolder folder{};
    std::string trace = folder.path(trace_name);
    std::string dump = folder.path("dump");
};

TEST_CASE("SIGTERM tells clients, and leaves a whole trace, replay and dump") {
    const Outputs outputs{GENERATE("trace.jsonl", "trace.jsonl.zst")};
    ServerChild server(tower + outputs.flags() + Words{"--wait-clients", "1", "--at", "5:status"});
    ClientChild ada(server, "ada", game);
    server.wait_for("tick 5");
    server.signal(SIGTERM);

    CHECK(server.wait() == 0);
    CHECK(ada.wait() == 0);
    CHECK_THAT(ada.err(), ContainsSubstring("the match ended"));
    outputs.check_whole();
    CHECK_THAT(read_trace(outputs.trace).text, ContainsSubstring("\"bunch\""));
}

TEST_CASE("SIGTERM ends a match that still waits for clients") {
    const Outputs outputs{"trace.zst"};
    ServerChild server(tower + outputs.flags() + Words{"--wait-clients", "2"});
    std::optional<ClientChild> ada;
    if (GENERATE(false, true)) ada.emplace(server, "ada", game).wait_for("joined");
    server.signal(SIGTERM);

    CHECK(server.wait() == 0);
    if (ada) CHECK(ada->wait() == 0);
    outputs.check_whole();
}

TEST_CASE("SIGTERM waits neither for a frozen client nor for one who is away, and tells the others") {
    const Outputs outputs{"trace.zst"};
    ServerChild server(tower + outputs.flags() + Words{"--link-timeout", "1", "--reconnect-timeout", "1000"});
    ClientChild ada(server, "ada", game);
    ClientChild bob(server, "bob", game);
    ClientChild cy(server, "cy", game + Words{"--dump-state", outputs.folder.path("cy")});
    for (ClientChild* each : {&ada, &bob, &cy}) each->wait_for("joined");
    ada.signal(SIGKILL);
    server.wait_for("ada is away");
    bob.signal(SIGSTOP);
    server.signal(SIGTERM);

    CHECK(server.wait() == 0);
    CHECK_THAT(server.err(), !ContainsSubstring("is gone"));
    CHECK(cy.wait() == 0);
    CHECK(sheaf::detail::compare_dumps(read_file(outputs.dump), outputs.folder.read("cy")) == Words{});
    outputs.check_whole();
}

}  // namespace sigterm_test
