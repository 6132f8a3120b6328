#include "catch.hpp"
#include "sample_trace.hpp"
#include "scratch.hpp"

namespace trace_tests::showing {

/// The ticks of the records that are shown, as in "1135".
std::string ticks_shown(const std::string& options) {
    const Outcome outcome = Scratch().show(sample_trace(), options);
    CHECK(outcome.exit_code == 0);
    std::string ticks;
    const std::string& out = outcome.out;
    for (std::size_t at = out.find("\ntick "); at != std::string::npos; at = out.find("\ntick ", at + 1))
        ticks += out[at + 6];
    return ticks;
}

TEST_CASE("bunches are shown as trees, with paths beside GUIDs") {
    const Outcome outcome = Scratch().show(sample_trace());
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.err.empty());
    CHECK(outcome.out.starts_with("t: client \"ada\", 30 Hz, Sheaf "));
    CHECK(outcome.out.substr(outcome.out.find('\n')) == R"(
tick 1  recv conn 1 packet 3  open #4 arena/courtyard/GameState_4  912 bits, channel 0, reliable
  ├─ export #3 arena
  ├─ export #5 arena/Default__GameState
  ├─ export #7 arena/courtyard
  ├─ spawn from #5 arena/Default__GameState in #7 arena/courtyard
  │  └─ location = [1.5, 2, 0]
  └─ #4 GameState_4  3 bits
     └─ create #6 MatchManager_6  22 bits, actor is outer
        └─ create #8 ScoreSubsystem_8  41 bits, outer #6
           └─ total = 40
tick 1  created_from_replication  #8 arena/courtyard/GameState_4/MatchManager_6/ScoreSubsystem_8  outer #6  collection #6
tick 3  recv conn 1 packet 4  update #4 arena/courtyard/GameState_4  130 bits, channel 0
  └─ #8 MatchManager_6/ScoreSubsystem_8  120 bits
     ├─ total = 45
     └─ rpc announce("ada leads", 2)  reliable
tick 4  packet_lost  conn 1  packet 2
tick 5  recv conn 1 packet 5  close (destroyed) #4 arena/courtyard/GameState_4  9 bits, channel 0
)");
}

TEST_CASE("filters choose the records to show") {
    CHECK(ticks_shown("") == "11345");
    CHECK(ticks_shown("--acks") == "112345");
    CHECK(ticks_shown("--ticks 3") == "3");
    CHECK(ticks_shown("--ticks 3..4") == "34");
    CHECK(ticks_shown("--ticks 4..") == "45");
    CHECK(ticks_shown("--ticks ..3") == "113");
    CHECK(ticks_shown("--conn 1") == "11345");
    CHECK(ticks_shown("--conn 2").empty());
    CHECK(ticks_shown("--guid 8") == "113");
    CHECK(ticks_shown("--guid '#4'") == "135");
    CHECK(ticks_shown("--guid 6,4") == "1135");
    CHECK(ticks_shown("--class GameState") == "135");
    CHECK(ticks_shown("--class ScoreSubsystem --ticks 2..") == "3");
    CHECK(ticks_shown("--event packet_acked --event packet_lost") == "24");
    CHECK(ticks_shown("--ticks 3.. --limit 2") == "34");
}

TEST_CASE("an option before the files takes only its own value") {
    const Scratch scratch;
    scratch.write("t", sample_trace());
    CHECK(count_of(scratch.run("show --event packet_lost t t").out, "packet_lost") == 2);
}

TEST_CASE("paths are learned from records that are filtered out, and only for their connection") {
    const Scratch scratch;
    CHECK_THAT(scratch.show(sample_trace(), "--ticks 5").out, ContainsSubstring("#4 arena/courtyard/GameState_4"));
    const std::string elsewhere = replaced(sample_trace(), R"("conn":1,"packet":5)", R"("conn":2,"packet":5)");
    CHECK_THAT(scratch.show(elsewhere, "--ticks 5").out, ContainsSubstring("close (destroyed) #4  9 bits"));
}

TEST_CASE("JSON output is itself a trace, with paths added and unknown members kept") {
    const Scratch scratch;
    const std::string trace = replaced(sample_trace(), R"("bits":130)", R"("bits":130,"later":true)");
    const std::string json = scratch.show(trace, "--json").out;
    CHECK(count_of(json, "\n") == 6);
    CHECK(count_of(json, R"("path":"arena/courtyard/GameState_4/MatchManager_6/ScoreSubsystem_8")") == 3);
    CHECK_THAT(json, ContainsSubstring(R"("later":true)"));
    CHECK(scratch.show(json).out == scratch.show(trace).out);
    CHECK(scratch.show(json, "--json").out == json);
}

TEST_CASE("a long value is cut unless it is asked for whole") {
    const Scratch scratch;
    const std::string trace = replaced(sample_trace(), "45", "\"" + std::string(1000, 'x') + "\"");
    CHECK_THAT(scratch.show(trace).out, ContainsSubstring("x\"… 880 more bytes"));
    CHECK_THAT(scratch.show(trace, "--full").out, ContainsSubstring(std::string(1000, 'x')));
}

TEST_CASE("a pipe gets no colour unless it is asked for") {
    const Scratch scratch;
    CHECK_THAT(scratch.show(sample_trace()).out, !ContainsSubstring("\x1b"));
    CHECK_THAT(scratch.show(sample_trace(), "--color always").out, ContainsSubstring("\x1b[36m#4\x1b[0m"));
}

TEST_CASE("no text in a trace can steer the terminal or forge a line") {
    const Scratch scratch;
    const std::size_t lines = count_of(scratch.show(sample_trace()).out, "\n");
    for (const char* word : {"ada", "arena", "ScoreSubsystem", "total", "announce", "packet_lost", "collection"}) {
        const std::string out = scratch.show(replaced(sample_trace(), word, R"(\u001b[2J\n\u009b)")).out;
        CHECK_THAT(out, ContainsSubstring(R"(\u001b[2J\n\u009b)"));
        CHECK(out.find_first_of("\x1b\x9b") == std::string::npos);
        CHECK(count_of(out, "\n") == lines);
    }
}

TEST_CASE("a reader that leaves early is no error") {
    std::string trace;
    const std::string once = sample_trace();
    for (int i = 0; i < 1000; ++i) trace += once;
    const Outcome outcome = Scratch().show(trace, "| head -n 2");
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.err.empty());
    CHECK(count_of(outcome.out, "\n") == 2);
}

TEST_CASE("output that cannot be written is a failure") {
    const Outcome outcome = Scratch().show(sample_trace(), "1<t");
    CHECK(outcome.exit_code == 1);
    CHECK_THAT(outcome.err, ContainsSubstring("cannot write the output"));
}

TEST_CASE("bad usage exits 2 with one line that names the mistake") {
    const Scratch scratch;
    scratch.write("t", sample_trace());
    const auto [arguments, named] = GENERATE(table<std::string, std::string>({{"", "subcommands: show "},
                                                                              {"t", "subcommands: show "},
                                                                              {"show", "FILE"},
                                                                              {"show t --ticks 9..3", "9..3"},
                                                                              {"show t --guid x", "--guid"},
                                                                              {"show t --limit=-1", "--limit"},
                                                                              {"show t --color blue", "blue"},
                                                                              {"show t --nothing", "--nothing"},
                                                                              {"compare t", "CLIENT_DUMP"}}));
    const Outcome outcome = scratch.run(arguments);
    CHECK(outcome.exit_code == 2);
    CHECK(count_of(outcome.err, "\n") == 1);
    CHECK_THAT(outcome.err, ContainsSubstring(named));
}

TEST_CASE("help and the version go to standard output") {
    const Scratch scratch;
    CHECK(scratch.run("--version").out.starts_with("sheaf-trace "));
    CHECK_THAT(scratch.run("--help").out, ContainsSubstring("compare"));
    CHECK_THAT(scratch.run("show --help").out, ContainsSubstring("--ticks"));
    CHECK(scratch.run("show --help").exit_code == 0);
}

}  // namespace trace_tests::showing
