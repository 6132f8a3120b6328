#include "catch.hpp"
#include "scratch.hpp"
#include "short_match.hpp"

#include <sstream>

namespace trace_tests::pairing {

/// What a client would trace if only these packets came, as in "13".
std::string client_with(std::string_view packets) {
    std::istringstream lines(
        replaced(replaced(short_server_trace, "send", "recv"), "authority\"", R"(proxy","client":"ada")"));
    std::string trace;
    for (std::string line; std::getline(lines, line);) {
        const std::size_t at = line.find(R"("packet":)");
        if (at == std::string::npos || packets.find(line[at + 9]) != std::string_view::npos) trace += line + "\n";
    }
    return trace;
}

Outcome diff(const std::string& client, const std::string& options = {},
             const std::string& server = short_server_trace) {
    const Scratch scratch;
    scratch.write("s", server);
    scratch.write("c", client);
    return scratch.run("diff s c " + options);
}

TEST_CASE("a loss is listed with what repaired it") {
    const Outcome outcome = diff(client_with("13"));
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.out.starts_with(
        "tick 2  packet 2 to ada was lost\n  └─ #4 Pawn_4: health → repaired 3 ticks later by packet 3\n"));
    CHECK(outcome.out.ends_with("ada: nothing is still different\n"));
    CHECK_THAT(diff(client_with("13"), "--json").out,
               ContainsSubstring(R"("outcome":"repaired","value":75,"by_tick":5,"by_packet":3)"));
}

TEST_CASE("what never arrived is still different") {
    const Outcome outcome = diff(client_with("1"));
    CHECK(outcome.exit_code == 1);
    CHECK_THAT(outcome.out, ContainsSubstring("ada: 2 differences"));
    CHECK_THAT(outcome.out, ContainsSubstring("health was last sent as 70, but last arrived as 100"));
    CHECK_THAT(outcome.out, ContainsSubstring("Gem_10: its create is missing"));
}

TEST_CASE("a later bunch that lacks the lost value does not repair it") {
    const auto without = [](const std::string& trace) { return replaced(trace, R"("health":70)", ""); };
    CHECK(diff(without(client_with("13")), "", without(short_server_trace)).exit_code == 1);
}

TEST_CASE("a value that was read otherwise than it was sent is a difference") {
    const Outcome outcome = diff(replaced(client_with("123"), ":70", ":71"));
    CHECK(outcome.exit_code == 1);
    CHECK_THAT(outcome.out, ContainsSubstring("health was sent as 70, but read as 71"));
    CHECK(diff(replaced(client_with("123"), "b104", "b004")).exit_code == 1);
}

TEST_CASE("news that the scheduler still holds back is a difference") {
    const std::string waits =
        R"({"type":"decision","tick":6,"conn":1,"guid":4,"about":"schedule","state":"over_budget"})"
        "\n";
    CHECK_THAT(diff(client_with("123"), "", short_server_trace + waits).out, ContainsSubstring("waiting since tick 6"));
    CHECK(
        diff(client_with("123"), "", short_server_trace + waits + replaced(waits, "over_budget", "clear")).exit_code ==
        0);
}

TEST_CASE("traces that are not the two ends of one connection are refused") {
    CHECK(diff(short_server_trace).err == "sheaf-trace: c: it is a server's trace, not a client's\n");
    const Outcome outcome = diff(replaced(client_with("1"), "ada", "bob"));
    CHECK(outcome.exit_code == 2);
    CHECK_THAT(outcome.err, ContainsSubstring("is ada on the server, but bob on the client"));
}

}  // namespace trace_tests::pairing
