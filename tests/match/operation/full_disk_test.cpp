#include "rig.hpp"

#include <sheaf/readers/dump_reader.hpp>

namespace full_disk_test {

using namespace operation;

const Words short_match = tower + Words{"--wait-clients", "1", "--tick-rate", "1000", "--ticks", "200"};

TEST_CASE("a full disk stops a trace or a replay with one warning, and the match goes on") {
    const support::TempFolder folder;
    const Words output = GENERATE(Words{"--trace", "full"}, Words{"--trace", "full.zst"}, Words{"--record", "full"});
    CAPTURE(output);
    const std::string file = folder.path(output[1]);
    std::filesystem::create_symlink("/dev/full", file);
    ServerChild server(short_match + Words{output[0], file, "--dump-state", folder.path("server")});
    ClientChild ada(server, "ada", game + Words{"--trace", file, "--dump-state", folder.path("ada")});

    for (Child* side : std::array<Child*, 2>{&server, &ada}) {
        CHECK(side->wait() == 0);
        CAPTURE(side->err());
        CHECK(occurrences(side->err(), "warning") == 1);
        CHECK_THAT(side->err(), ContainsSubstring("stops") && ContainsSubstring("No space left on device"));
    }
    CHECK(sheaf::detail::compare_dumps(folder.read("server"), folder.read("ada")) == Words{});
}

TEST_CASE("files that fill up in mid-match stay readable up to there") {
    const support::TempFolder folder;
    const std::string trace = folder.path(GENERATE("trace", "trace.zst"));
    // Eight blocks of 512 bytes.
    const Words limited{"-c", R"(ulimit -f 8 && exec "$0" "$@")", SERVER_PROGRAM, "--port", "0"};
    Child server("/bin/sh", limited + short_match + Words{"--trace", trace, "--record", folder.path("replay")});
    Child ada(CLIENT_PROGRAM, game + Words{"--connect", server.wait_for("listening on ")});

    CHECK(server.wait() == 0);
    CHECK(ada.wait() == 0);
    CAPTURE(server.err());
    CHECK(occurrences(server.err(), "the trace stops") == 1);
    CHECK(occurrences(server.err(), "the recording of") == 1);
    CHECK(occurrences(server.err(), "File too large") == 2);
    CHECK_THAT(read_trace(trace).text, ContainsSubstring("\"header\""));

    Child player(CLIENT_PROGRAM, game + Words{"--replay", folder.path("replay"), "--speed", "max"});
    CHECK(player.wait() == 0);
    CHECK_THAT(player.err(), ContainsSubstring("cut short") && !ContainsSubstring("played to tick 0 "));
}

TEST_CASE("after a trace has stopped, the console can start another") {
    const support::TempFolder folder;
    ServerChild server(tower + Words{"--trace", "/dev/full", "--ticks", "4", "--at", "2:trace to " + folder.path("t")});
    CHECK(server.wait() == 0);
    CHECK_THAT(server.err(), ContainsSubstring("the trace stops"));
    CHECK_THAT(folder.read("t"), ContainsSubstring("began_at"));
}

TEST_CASE("a dump that does not fit costs the exit code, and not the clients' goodbye or the trace") {
    const support::TempFolder folder;
    const Words files{"--dump-state", "/dev/full", "--trace", folder.path("t.zst")};
    ServerChild server(tower + files + Words{"--wait-clients", "1", "--ticks", "3"});
    ClientChild ada(server, "ada", game);

    CHECK(ada.wait() == 0);
    CHECK(server.wait() == 1);
    CHECK(occurrences(server.err(), "No space left on device") == 1);
    CHECK(read_trace(folder.path("t.zst")).is_whole);
}

}  // namespace full_disk_test
