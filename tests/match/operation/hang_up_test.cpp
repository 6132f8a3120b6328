#include "rig.hpp"
#include "system/descriptor.hpp"

#include <sheaf/readers/dump_reader.hpp>

#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

namespace hang_up_test {

using namespace operation;

/// Arguments for `/bin/sh`, which runs `script` with the server's command line as "$@".
Words through_shell(const std::string& script, const Words& flags) {
    return Words{"-c", script, "sh", SERVER_PROGRAM, "--port", "0"} + tower + flags;
}

TEST_CASE("each signal that asks a process to end leaves a dump and a log line, on both sides") {
    const auto [number, name] = GENERATE(table<int, std::string>(
        {{SIGHUP, "SIGHUP"}, {SIGQUIT, "SIGQUIT"}, {SIGXCPU, "SIGXCPU"}, {SIGUSR1, "SIGUSR1"}, {SIGTERM, "SIGTERM"}}));
    // Whoever runs the tests may be ignoring it, and the programs would inherit that.
    const auto inherited = std::signal(number, SIG_DFL);
    const support::TempFolder folder;
    ServerChild server(tower + Words{"--dump-state", folder.path("server")});
    ClientChild ada(server, "ada", game + Words{"--dump-state", folder.path("ada")});
    ClientChild bob(server, "bob", game + Words{"--dump-state", folder.path("bob")});
    std::signal(number, inherited);
    for (ClientChild* each : {&ada, &bob}) each->wait_for("joined as");

    ada.signal(number);
    CHECK(ada.wait() == 0);
    CHECK_THAT(ada.err(), ContainsSubstring("leaving on " + name));
    CHECK_THAT(folder.read("ada"), ContainsSubstring("\"tower\""));

    server.signal(number);
    CHECK(server.wait() == 0);
    CHECK_THAT(server.err(), ContainsSubstring("finishing the match on " + name));
    CHECK(bob.wait() == 0);
    CHECK(sheaf::detail::compare_dumps(folder.read("server"), folder.read("bob")) == Words{});
}

TEST_CASE("a server that was started to ignore SIGHUP goes on") {
    Child server("/bin/sh", through_shell("trap '' HUP; exec \"$@\"", {}));
    server.wait_for("listening on ");
    server.signal(SIGHUP);
    // The first answer may come from the tick in which the signal arrived.
    server.type("status\n");
    server.wait_for("level: tower");
    server.type("quit\n");
    CHECK(server.wait() == 0);
    CHECK_THAT(server.err(), !ContainsSubstring("SIGHUP"));
}

TEST_CASE("closing a server's terminal ends the match with a dump") {
    const support::TempFolder folder;
    sheaf::qa::Descriptor terminal(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
    REQUIRE(unlockpt(terminal.get()) == 0);
    const std::string device = ptsname(terminal.get());
    const auto inherited = std::signal(SIGHUP, SIG_DFL);
    Child server("/bin/sh", through_shell("exec setsid --ctty \"$@\" <>" + device + " >&0 2>&0",
                                          {"--dump-state", folder.path("dump")}));
    std::signal(SIGHUP, inherited);
    std::string shown;
    REQUIRE(eventually([&] {
        for (char letter = 0; read(terminal.get(), &letter, 1) == 1;) shown += letter;
        return shown.find("listening on ") != std::string::npos;
    }));

    terminal = sheaf::qa::Descriptor();
    CHECK(server.wait() == 0);
    CHECK_THAT(folder.read("dump"), ContainsSubstring("\"tower\""));
}

TEST_CASE("closed standard streams and pipes cost neither the match nor its files") {
    const support::TempFolder folder;
    const Words flags{"--ticks",      "10",
                      "--at",         "5:status",
                      "--dump-state", folder.path("dump"),
                      "--trace",      folder.path("trace"),
                      "--record",     folder.path("replay")};
    const std::string script = GENERATE("\"$@\" <&- >&- 2>&-", "\"$@\" 2>&-", "\"$@\" >&-", "\"$@\" 2>&1 | true");
    CAPTURE(script);
    CHECK(Child("/bin/sh", through_shell(script, flags)).wait() == 0);

    CHECK_THAT(folder.read("dump"), ContainsSubstring("\"tick\":10"));
    for (const char* file : {"trace", "replay"})
        CHECK_THAT(folder.read(file), !ContainsSubstring("info: ") && !ContainsSubstring("listening on"));
}

}  // namespace hang_up_test
