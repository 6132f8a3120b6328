#include "child.hpp"
#include "recording.hpp"

#include <sheaf/readers/dump_reader.hpp>

namespace replay_tests::programs {

using namespace process;

void check_refused(const std::string& program, const Words& arguments, const std::string& cause) {
    Child child(program, arguments);
    CHECK(child.wait() == 2);
    CHECK_THAT(child.err(), ContainsSubstring(cause));
}

TEST_CASE("sheaf-client plays what sheaf-server recorded") {
    const support::TempFolder folder;
    const std::string file = folder.path("match.replay");
    ServerChild server({"--record", file, "--dump-state", folder.path("server"), "--tick-rate", "120", "--wait-clients",
                        "2", "--ticks", "150", "--at", "30:feature activate shields", "--at", "80:travel rooftop"});
    ClientChild ada(server, "ada", {"--bot"});
    ClientChild bob(server, "bob", {"--bot"});
    REQUIRE(server.wait() == 0);

    const auto play = [&](const Words& flags) {
        Child client(
            CLIENT_PROGRAM,
            Words{"--module", ARENA_MODULE, "--replay", file, "--dump-state", folder.path("replay"), "--tree"} + flags);
        const int exit_code = client.wait();
        CAPTURE(client.err());
        CHECK(exit_code == 0);
        CHECK_THAT(client.err(), !ContainsSubstring("warning"));
        CHECK_THAT(client.out(), ContainsSubstring("MatchManager"));
        return folder.read("replay");
    };
    const std::string last = play({"--speed", "max"});
    CHECK(sheaf::detail::compare_dumps(folder.read("server"), last) == Lines{});
    CHECK_THAT(last, ContainsSubstring("\"tick\":150") && ContainsSubstring("Shield") && ContainsSubstring("rooftop"));
    CHECK(play({"--seek", "140"}) == last);

    const std::string middle = play({"--speed", "8", "--stop-at", "60"});
    CHECK_THAT(middle, ContainsSubstring("\"tick\":60") && ContainsSubstring("courtyard"));
    CHECK(play({"--seek", "60", "--stop-at", "60"}) == middle);

    const std::string bytes = folder.read("match.replay");
    check_refused(CLIENT_PROGRAM, {"--replay", file, "--dump-state", file}, "cannot also be");
    CHECK(folder.read("match.replay") == bytes);
    check_refused(CLIENT_PROGRAM, {"--replay", file, "--seek", "9", "--stop-at", "8"}, "later than --stop-at");
}

TEST_CASE("bad replay flags and files are refused at the start") {
    const support::TempFolder folder;
    const std::string file = folder.write("notes", "some text that is no replay");
    check_refused(SERVER_PROGRAM, {"--port", "0", "--record", folder.path("no/such")}, "cannot write the replay");
    check_refused(SERVER_PROGRAM, {"--port", "0", "--record", file, "--trace", file}, "cannot also be");
    check_refused(CLIENT_PROGRAM, {"--replay", file}, "is not a Sheaf replay");
    check_refused(CLIENT_PROGRAM, {"--replay", file, "--speed", "0"}, "--speed");
    check_refused(CLIENT_PROGRAM, {"--replay", file, "--bot"}, "excludes");
}

}  // namespace replay_tests::programs
