#include "catch.hpp"
#include "scratch.hpp"
#include "short_match.hpp"

namespace trace_tests::rule_checking {

Outcome check(const std::string& trace, const std::string& options = {}) {
    const Scratch scratch;
    scratch.write("t", trace);
    return scratch.run("check t " + options);
}

TEST_CASE("a trace that keeps the rules passes") {
    const Outcome outcome = check(short_server_trace);
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.out.starts_with("t: no breach in 3 bunches\n"));
}

TEST_CASE("each breach of a rule is named with its line, and exits 1") {
    const auto [from, to, rule, reason] = GENERATE(table<std::string, std::string, std::string, std::string>(
        {{R"("actor":4)", R"("actor":9)", "t:3: parity", "is spawned, so its GUID must be even"},
         {R"("guid":10)", R"("guid":11)", "t:9: parity", "is created, so its GUID must be even"},
         {R"("archetype":5)", R"("archetype":12)", "t:3: parity", "is an archetype"},
         {R"("guid":7,"outer":3)", R"("guid":7,"outer":2)", "t:3: parity", "a static outer"},
         {R"("guid":7,"outer":3)", R"("guid":12,"outer":3)", "t:3: parity", "exported with an even GUID"},
         {R"("archetype":5,"level":7,)", "", "t:3: parity", "is opened without being spawned"},
         {R"("level":7)", R"("level":9)", "t:3: export before use", "#9 is used as a level, but its export has not"},
         {R"("guid":5,"outer":3)", R"("guid":5,"outer":9)", "t:3: export before use", "the outer of #5"},
         {R"("Bag","created":true,"actor_is_outer":true)", R"("Bag","bound":true)", "t:3: export before use",
          "a default subobject"},
         {R"("guid":5,"outer":3)", R"("guid":5,"outer":7)", "t:3: outers first", "is exported before its outer #7"},
         {R"("actor_is_outer":true)", R"("actor_is_outer":false,"outer":8)", "t:3: outers first",
          "is created before its outer #8"},
         {R"("outer":8)", R"("outer":20)", "t:9: outers first", "in #20, which has not come before"},
         {"packet_acked", "packet_lost", "t:9: outers first", "in #8, which is neither acked nor in this packet"},
         {R"(false,"outer":6)", R"(true,"outer":6)", "t:3: bActorIsOuter", "set, yet an outer follows"},
         {R"(false,"outer":6)", "false", "t:3: bActorIsOuter", "clear, yet no outer follows"},
         {R"("outer":6)", R"("outer":4)", "t:3: bActorIsOuter", "its outer is the actor"},
         {R"(,"actor_is_outer":true)", "", "t:3: bActorIsOuter", "without the bit"},
         {R"("connection","tick":0)", R"("object","guid":6,"outer":12,"tick":0)", "t:3: bActorIsOuter",
          "lands in #4, yet its outer is #12"}}));
    const Outcome outcome = check(replaced(short_server_trace, from, to));
    CHECK(outcome.exit_code == 1);
    CHECK_THAT(outcome.out, ContainsSubstring(rule) && ContainsSubstring(reason));
}

TEST_CASE("an export must be sent again until it is acked") {
    const std::string trace =
        std::string(short_server_trace) +
        R"({"type":"bunch","tick":6,"dir":"send","conn":1,"packet":4,"channel":1,"actor":12,"bits":9,"open":true,)"
        R"("archetype":5,"level":7})";
    CHECK(check(trace).exit_code == 0);
    CHECK_THAT(check(replaced(trace, "packet_acked", "packet_lost"), "--json").out,
               ContainsSubstring(R"("line":11,"tick":6,"conn":1,"packet":4,"rule":"export before use","guid":5)"));
    // A client has what it has read.
    CHECK(check(replaced(replaced(trace, "packet_acked", "packet_lost"), "send", "recv")).exit_code == 0);
}

TEST_CASE("a filtered or late trace is not blamed for what it lacks, but is for what it shows") {
    const std::string trace =
        replaced(short_server_trace, R"("tick_rate":30)", GENERATE(R"("began_at":1)", R"("filter":"class=Pawn")"));
    CHECK(check(replaced(trace, R"("level":7)", R"("level":9)")).exit_code == 0);
    CHECK(check(replaced(trace, R"("guid":10)", R"("guid":11)")).exit_code == 1);
}

}  // namespace trace_tests::rule_checking
