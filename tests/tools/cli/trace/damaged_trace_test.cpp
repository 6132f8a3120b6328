#include "catch.hpp"
#include "sample_trace.hpp"
#include "scratch.hpp"

namespace trace_tests::damaged_trace {

/// The sample with `line` as its third.
std::string with_line(const std::string& line) {
    std::string trace = sample_trace();
    return trace.insert(trace.find(R"({"type":"event")"), line + "\n");
}

std::string bunch_with(const std::string& members) {
    return R"({"type":"bunch","tick":1,"dir":"recv","conn":1,"packet":1,"actor":20,"bits":1,)" + members + "}";
}

TEST_CASE("a byte order mark, other line endings, blank lines and 3.0 for 3 change nothing") {
    const Scratch scratch;
    const std::string trace = sample_trace();
    const std::string expected = scratch.show(trace).out;
    for (const std::string& variant :
         {"\xef\xbb\xbf" + trace, replaced(trace, "\n", "\r\n"), "\n" + replaced(trace, "\n", "\n \t\n\n"),
          trace.substr(0, trace.size() - 1), replaced(trace, "\n", "\r"),
          replaced(trace, R"("guid":8,)", R"("guid":8.0,)")}) {
        const Outcome outcome = scratch.show(variant);
        CHECK(outcome.out == expected);
        CHECK(outcome.err.empty());
        CHECK(outcome.exit_code == 0);
    }
}

TEST_CASE("records of unknown types are skipped with one warning") {
    const Scratch scratch;
    const Outcome outcome = scratch.show(with_line("{\"type\":\"later\"}\r\n{\"type\":\"Event\"}"));
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.err == "sheaf-trace: t:3: warning: records of unknown types, such as \"later\", are skipped\n");
    CHECK(outcome.out == scratch.show(sample_trace()).out);
}

TEST_CASE("a trace that is cut short is read up to the cut, with a warning") {
    const Scratch scratch;
    const std::string trace = sample_trace();
    const Outcome outcome = scratch.show(trace.substr(0, trace.size() - 20));
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.err == "sheaf-trace: t:7: warning: the trace is cut short here\n");
    CHECK(outcome.out == scratch.show(trace, "--ticks ..4").out);
}

TEST_CASE("lines picked out of a trace are read without their header") {
    const std::string trace = sample_trace();
    const Scratch scratch;
    scratch.write("t", trace.substr(trace.find('\n') + 1));
    const Outcome outcome = scratch.run("show - <t");
    CHECK(outcome.exit_code == 0);
    CHECK_THAT(outcome.err, ContainsSubstring("standard input: warning: no header"));
    CHECK_THAT(outcome.out, ContainsSubstring("total = 45"));
}

TEST_CASE("a damaged line is reported by number, and the rest is shown") {
    const Scratch scratch;
    const auto [line, cause] = GENERATE(table<std::string, std::string>(
        {{R"({"type":"bunch","ti)", "the JSON ends too soon"},
         {"garbage", "not valid JSON at column 1"},
         {"[1]", "a record must be a JSON object"},
         {R"({"type":7})", R"("type" of a record must be a string)"},
         {R"({"type":"bunch"})", R"(a bunch has no "tick")"},
         {R"({"type":"event","tick":-1,"event":"x"})", R"("tick" of an event must be a whole number from 0 up)"},
         {R"({"type":"event","tick":1,"event":"x","conn":4294967297})",
          R"("conn" of an event must be at most 4294967295)"},
         {bunch_with(R"("blocks":{})"), R"("blocks" of a bunch must be an array)"},
         {bunch_with(R"("blocks":[3])"), "a block must be a JSON object"},
         {bunch_with(R"("blocks":[{"guid":2,"rpcs":[{"name":"f","args":1}]}])"),
          R"("args" of an RPC must be an array)"},
         {bunch_with(R"("close":"bored")"), R"("close" of a bunch must be null, destroyed, irrelevant or travel)"},
         {std::string(1'000'000, '['), "it is nested more than 256 deep"}}));
    const Outcome outcome = scratch.show(with_line(line));
    CHECK(outcome.exit_code == 2);
    CHECK(outcome.err == "sheaf-trace: t:3: line skipped: " + cause + "\n");
    CHECK(outcome.out == scratch.show(sample_trace()).out);
}

TEST_CASE("a line past the limit is skipped") {
    const Outcome outcome = Scratch().show(with_line(std::string((64U << 20U) + 1, 'x')));
    CHECK(outcome.err == "sheaf-trace: t:3: line skipped: it is longer than 64 MiB\n");
    CHECK_THAT(outcome.out, ContainsSubstring("close (destroyed)"));
}

TEST_CASE("many damaged lines are counted, not listed") {
    std::string trace = sample_trace();
    for (int i = 0; i < 50; ++i) trace += "garbage\n";
    const Outcome outcome = Scratch().show(trace);
    CHECK(count_of(outcome.err, "\n") == 11);
    CHECK(outcome.err.ends_with("t: 50 lines skipped in all\n"));
}

TEST_CASE("outers in a ring or a long chain give bounded output") {
    std::string blocks = R"({"guid":20,"class":"A","outer":22})";
    for (int guid = 22; guid < 4020; guid += 2) {
        blocks += R"(,{"class":"A","guid":)" + std::to_string(guid) + R"(,"outer":)" + std::to_string(guid - 2) + "}";
    }
    const Outcome outcome = Scratch().show(with_line(bunch_with(R"("blocks":[)" + blocks + "]")));
    CHECK(outcome.exit_code == 0);
    CHECK_THAT(outcome.out, ContainsSubstring("#4018 A_4018"));
    CHECK(outcome.out.size() < 2000 * 300);
}

TEST_CASE("what is not a trace that this version reads is refused by name") {
    const auto [content, cause] = GENERATE(table<std::string, std::string>(
        {{"", "it is empty"},
         {"name,score\nada,3\n", "it is not a trace (first line: not valid JSON"},
         {"{\n  \"type\": \"header\"\n}\n", "one JSON object a line"},
         {"\xff\xfe{", "UTF-16"},
         {"\x1f\x8b\x08", "compressed"},
         {"{\"format\":1,\"role\":\"proxy\",\"objects\":[\n]}\n", "it is a state dump"},
         {"{\"type\":\"header\",\"format\":2,\"sheaf\":\"9.0.0\"}\n{}\n", "a trace of format 2, from Sheaf 9.0.0"}}));
    const Outcome outcome = Scratch().show(content);
    CHECK(outcome.exit_code == 2);
    CHECK(outcome.out.empty());
    CHECK(count_of(outcome.err, "\n") == 1);
    CHECK_THAT(outcome.err, ContainsSubstring(cause));
}

TEST_CASE("a file that cannot be read does not stop the others") {
    const Scratch scratch;
    scratch.write("t", sample_trace());
    const Outcome outcome = scratch.run("show missing . t");
    CHECK(outcome.exit_code == 2);
    CHECK(outcome.err == "sheaf-trace: missing: No such file or directory\nsheaf-trace: .: Is a directory\n");
    CHECK_THAT(outcome.out, ContainsSubstring("total = 45"));
}

}  // namespace trace_tests::damaged_trace
