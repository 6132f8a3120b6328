#include "module.hpp"
#include "played_match.hpp"

namespace trace_tests::real_matches {

using sheaf::Value;

/// Checks each table against the packet records, which it adds up for itself.
void check_stats_add_up(const Scratch& scratch, const std::string& file) {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    const std::string trace = scratch.read(file);
    const std::string start = R"({"type":"packet")";
    for (std::size_t at = trace.find(start); at != std::string::npos; at = trace.find(start, at + 1)) {
        const Value packet = json_of(std::string_view(trace).substr(at, trace.find('\n', at) - at));
        (*packet.find("dir") == Value{std::string("send")} ? sent : received) += number_in(packet, "bytes") * 8;
    }
    REQUIRE(sent > 0);
    const Outcome outcome = scratch.run("stats --json " + file);
    CHECK(outcome.err.empty());
    CHECK_THAT(outcome.out, !ContainsSubstring("missing from the trace") && !ContainsSubstring("not itemised"));
    const Value stats = json_of(outcome.out);
    for (const char* table : {"connections", "classes", "properties", "rpcs"}) {
        std::pair<std::uint64_t, std::uint64_t> sum;
        for (const Value& row : *stats.find(table)->as<Value::List>()) {
            sum.first += number_in(row, "sent_bits");
            sum.second += number_in(row, "received_bits");
        }
        CHECK(sum.first == sent);
        CHECK(sum.second == received);
    }
}

void check_both_sides(const Scratch& scratch, const std::string& client) {
    const Outcome rules = scratch.run("check server " + client);
    INFO(rules.out << rules.err);
    CHECK(rules.exit_code == 0);
    CHECK_THAT(rules.out, !ContainsSubstring("could not be made"));

    const Outcome diff = scratch.run("diff --limit 1 server " + client);
    INFO(diff.out << diff.err);
    CHECK(diff.exit_code == 0);
    CHECK_THAT(diff.out, ContainsSubstring("later by packet"));
    check_stats_add_up(scratch, "server");
    check_stats_add_up(scratch, client);
}

TEST_CASE("an arena match with loss, reordering, a feature and travel keeps the rules, adds up and ends equal") {
    sample::Match match({.modules = {arena_module()}, .link = stormy_link(), .seed = GENERATE(1U, 2U)});
    match.join("ada", {.is_bot = true});
    match.step(40);
    REQUIRE(match.server().execute("feature activate shields").ok);
    match.join("bob", {.is_bot = true});
    match.step(40);
    REQUIRE(match.server().execute("travel rooftop").ok);
    match.step(40);
    REQUIRE(match.server().execute("feature deactivate shields").ok);
    match.step(10);
    match.settle_paused();
    REQUIRE(match.differences().empty());

    const Scratch scratch;
    save_traces(scratch, match);
    check_both_sides(scratch, GENERATE("ada", "bob"));
}

TEST_CASE("split bunches and calls that are sent again keep the rules, add up and end equal") {
    const Scratch scratch;
    play_large_things(scratch, GENERATE(1U, 2U, 3U));
    check_both_sides(scratch, "ada");

    const Value stats = json_of(scratch.run("stats --json server").out);
    const auto bits_of = [&](const char* table, const std::string& name, const char* way) -> std::uint64_t {
        for (const Value& row : *stats.find(table)->as<Value::List>()) {
            if (*row.find("name") == Value{name}) return number_in(row, way);
        }
        return 0;
    };
    CHECK(bits_of("properties", "Thing.label", "sent_bits") >= 4 * 7000 * 8);
    CHECK(bits_of("properties", "resent or unfinished parts", "sent_bits") > 0);
    CHECK(bits_of("rpcs", "Thing.knock", "received_bits") >= 2000 * 8);
}

TEST_CASE("an excerpt of a trace breaks no rule, and says what could not be checked") {
    const Scratch scratch;
    play_large_things(scratch, 1);
    scratch.write("late", scratch.run("show server --json --ticks 20..").out);
    const Outcome outcome = scratch.run("check late");
    CHECK(outcome.exit_code == 0);
    CHECK_THAT(outcome.out, ContainsSubstring("could not be made"));
}

}  // namespace trace_tests::real_matches
