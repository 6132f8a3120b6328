#include "catch.hpp"
#include "scratch.hpp"
#include "short_match.hpp"

#include <zstd.h>

namespace trace_tests::reports {

Outcome run_on(const std::string& trace, const std::string& arguments) {
    const Scratch scratch;
    scratch.write("t", trace);
    return scratch.run(arguments);
}

std::string compressed(const std::string& text) {
    std::string frame(ZSTD_compressBound(text.size()), '\0');
    frame.resize(ZSTD_compress(frame.data(), frame.size(), text.data(), text.size(), 1));
    return frame;
}

TEST_CASE("guids says when each GUID was sent and acked") {
    const std::string json = run_on(short_server_trace, "guids t --json").out;
    CHECK(count_of(json, "\n") == 7);
    CHECK_THAT(
        json,
        ContainsSubstring(
            R"("guid":7,"static":true,"path":"arena/yard","class":null,"outer":3,"how":"export","first":1,"times":1,"acked":2,)"));
    CHECK_THAT(json, ContainsSubstring(R"("outer":8,"how":"create","first":5,"times":1,"acked":null,)"));
    CHECK(run_on(short_server_trace, "guids t --class Gem").out == R"(conn 1 "ada": 1 GUID, 0 static and 1 dynamic
  guid  parity   outer  by      at tick  times  acked  path
   #10  dynamic     #8  create        5      1  never  arena/yard/Pawn_4/Bag_6/Coin_8/Gem_10
)");
}

TEST_CASE("stats keeps to a range of ticks, and owns up to records that are missing") {
    const std::string range = run_on(short_server_trace, "stats t --ticks 2 --json").out;
    CHECK_THAT(range, ContainsSubstring(R"("name":"Pawn.health","overhead":false,"times":1,"sent_bits":8,)"));
    CHECK_THAT(range, ContainsSubstring(R"("packets":{"count":1,"sent_bits":24,)"));
    CHECK(run_on(short_server_trace, "stats t").out.starts_with("t: 21 bytes in 3 packets, ticks 1 to 5"));
    CHECK_THAT(run_on(replaced(short_server_trace, R"("bytes":5)", R"("bytes":6)"), "stats t").out,
               ContainsSubstring("(bunches missing from the trace)"));
    CHECK_THAT(run_on(replaced(short_server_trace, R"("bytes":5)", R"("bytes":4)"), "stats t").err,
               ContainsSubstring("8 bits of bunches that no packet record"));
}

TEST_CASE("a bunch is taken apart bit by bit") {
    CHECK(run_on(short_server_trace, "show t --bits --ticks 2").out.ends_with(R"(
          0     4  1000                                 header
          4     8  11010010                             field   health = 75
)"));
    CHECK_THAT(run_on(replaced(short_server_trace, "b104", "b1"), "show t --bits").err,
               ContainsSubstring("t:6: line skipped"));
    CHECK_THAT(run_on(replaced(short_server_trace, R"("bits":8)", R"("bits":80)"), "show t --bits").err,
               ContainsSubstring("do not cover"));
}

TEST_CASE("decisions are shown with the paths that object records give, and packets on request") {
    const std::string trace =
        std::string(short_server_trace) +
        R"({"type":"object","tick":6,"state":"exists","guid":12,"path":"yard/Orc_12","class":"Orc"}
{"type":"decision","tick":6,"conn":1,"guid":12,"about":"relevance","state":"not_relevant","radius":30})";
    const std::string out = run_on(trace, "show t").out;
    CHECK(out.ends_with("tick 6  conn 1  relevance: not relevant  #12 yard/Orc_12  radius 30\n"));
    CHECK_THAT(out, !ContainsSubstring("overhead"));
    CHECK_THAT(run_on(trace, "show t --all").out, ContainsSubstring("packet 1  13 bytes, 14 bits of overhead"));
}

TEST_CASE("no name can steer the terminal in any report") {
    std::string trace = short_server_trace;
    for (const char* word : {"ada", "Pawn", "health"}) trace = replaced(trace, word, R"(\u001b[2J\u009b)");
    const std::string command = GENERATE("show t --bits --all", "stats t", "guids t", "check t", "diff t c");
    const Scratch scratch;
    scratch.write("t", replaced(trace, R"("outer":6)", R"("outer":4)"));
    scratch.write("c", replaced(trace.substr(0, trace.find(R"({"type":"bunch")")), "authority", "proxy"));
    const std::string out = scratch.run(command).out;
    CHECK_THAT(out, ContainsSubstring(R"(\u001b[2J\u009b)"));
    CHECK(out.find_first_of("\x1b\x9b") == std::string::npos);
}

TEST_CASE("a compressed trace reads as the plain one, up to any cut") {
    const std::string plain = short_server_trace;
    const std::string expected = run_on(plain, "show t").out;
    const std::string frame = compressed(plain + std::string(1'000'000, '\n'));
    CHECK(run_on(frame, "show t").out == expected);

    const Outcome cut = run_on(compressed(plain) + frame.substr(0, 20), "show t");
    CHECK(cut.exit_code == 0);
    CHECK(cut.out == expected);
    CHECK(cut.err == "sheaf-trace: t:10: warning: the trace is cut short after this line\n");

    const Outcome damaged = run_on(frame + "garbage", "show t");
    CHECK(damaged.exit_code == 2);
    CHECK_THAT(damaged.err, ContainsSubstring("compressed data is damaged"));
    // A frame's header that asks for a window of 1 GiB.
    CHECK_THAT(run_on(std::string("\x28\xb5\x2f\xfd\x00\xa0\x00\x00\x00", 9), "show t").err,
               ContainsSubstring("more than 64 MiB"));
}

TEST_CASE("a followed trace is shown as it grows, until nothing reads the output") {
    const std::string trace = short_server_trace;
    const std::size_t mid_line = trace.find(R"("bits":90)");
    const Scratch scratch;
    scratch.write("t", trace.substr(0, mid_line));
    scratch.write("rest", trace.substr(mid_line));
    const Outcome outcome = scratch.run("show t --follow | { read -r; read -r; cat rest >>t; grep -m1 Gem; }");
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.err.empty());
    CHECK_THAT(outcome.out, ContainsSubstring("create #10"));
}

}  // namespace trace_tests::reports
