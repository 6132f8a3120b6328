#include "catch.hpp"
#include "child.hpp"
#include "temp_folder.hpp"

#include <sheaf/net/keys.hpp>
#include <sheaf/readers/dump_reader.hpp>

#include <csignal>

namespace time_out_test {

using namespace process;

const Words duel{"--module", DUEL_MODULE};

Words patient_for(const std::string& seconds) {
    return duel + Words{"--level", "tower", "--link-timeout", "1", "--reconnect-timeout", seconds};
}

TEST_CASE("a killed and a frozen client each end in a named time-out, and the others play on") {
    ServerChild server(patient_for("2"));
    ClientChild ada(server, "ada", duel);
    ClientChild bob(server, "bob", duel);
    ClientChild cy(server, "cy", duel);
    for (ClientChild* each : {&ada, &bob, &cy}) each->wait_for("joined as");

    ada.signal(SIGSTOP);
    cy.signal(SIGKILL);
    for (const char* words : {"ada is gone: ", "cy is gone: "}) {
        CHECK(server.wait_for(words) == "the connection timed out after 1 s of silence; no reconnection within 2 s");
    }
    ada.signal(SIGCONT);
    CHECK(ada.wait() == 1);
    CHECK_THAT(ada.err(), ContainsSubstring("lost the server: it no longer keeps this player's place"));
    server.type("quit\n");
    CHECK(server.wait() == 0);
    CHECK(bob.wait() == 0);
}

TEST_CASE("a killed server ends in a named time-out") {
    const std::string patience = GENERATE(as<std::string>(), "0", "0.5");
    ServerChild server(patient_for(patience));
    ClientChild ada(server, "ada", duel);
    ada.wait_for("joined as");
    server.signal(SIGKILL);
    CHECK(ada.wait() == 1);
    CHECK_THAT(ada.err(), ContainsSubstring("lost the server: the connection timed out after 1 s of silence"));
}

TEST_CASE("a client that thaws in time returns from another port and ends with an equal dump") {
    const support::TempFolder folder;
    ServerChild server(patient_for("60") + Words{"--dump-state", folder.path("server")});
    ClientChild ada(server, "ada", duel + Words{"--dump-state", folder.path("ada")});
    const std::string first = server.wait_for("ada joined from ");
    ada.wait_for("joined as");

    ada.signal(SIGSTOP);
    server.wait_for("ada is away");
    server.type("status\nfeature activate armour\ntravel roof\n");
    server.wait_for("1 ada: away for");
    ada.signal(SIGCONT);
    CHECK(!first.starts_with(server.wait_for("ada is back from ") + " "));

    server.type("quit\n");
    CHECK(server.wait() == 0);
    CHECK(ada.wait() == 0);
    CHECK(sheaf::detail::compare_dumps(folder.read("server"), folder.read("ada")) == Words{});
    CHECK_THAT(folder.read("ada"), ContainsSubstring("roof"));
}

TEST_CASE("a client whose server has restarted with its key is told so, and does not wait out its time") {
    const support::TempFolder folder;
    sheaf::SecretKey::generate().save(folder.path("key"));
    const Words key{"--key-file", folder.path("key")};
    ServerChild server(patient_for("100") + key);
    ClientChild ada(server, "ada", duel);
    ada.wait_for("joined as");
    // Frozen, so that it does not dial while the port is nobody's.
    ada.signal(SIGSTOP);
    server.signal(SIGKILL);
    server.wait();

    Child successor(SERVER_PROGRAM,
                    duel + key + Words{"--port", server.address().substr(server.address().find(':') + 1)});
    successor.wait_for("listening on ");
    ada.signal(SIGCONT);
    CHECK(ada.wait() == 1);
    CHECK_THAT(ada.err(), ContainsSubstring("lost the server: it has restarted"));
}

}  // namespace time_out_test
