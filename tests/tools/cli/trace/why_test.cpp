#include "scratch.hpp"
#include "stage.hpp"

#include <sheaf/readers/json_reader.hpp>

namespace why_it_did_not_replicate {

using namespace sample;
using Catch::Matchers::ContainsSubstring;
using sheaf::Relevance;
using trace_tests::Outcome;

std::string joined(const Lines& lines) {
    std::string text;
    for (const std::string& line : lines) text += line + '\n';
    return text;
}

struct Case : Stage {
    using Stage::Stage;

    Outcome why(const std::string& subject, const std::string& rest = "server ada") const {
        scratch.write("server", joined(match.trace()));
        scratch.write("ada", joined(ada.trace()));
        return scratch.run("why '" + subject + "' --client ada " + rest);
    }

    /// From the server's trace alone and with the client's, the verdict names this cause and none of the others.
    void expect(const std::string& subject, const std::string& cause, const std::string& detail = {}) const {
        const std::vector<std::pair<std::string, std::string>> phrases{
            {"not_relevant", "is not relevant"},
            {"hidden", "is owner-only"},
            {"starved", "starved"},
            {"lost", " lost"},
            {"unresolved_reference", "reference is unresolved"},
            {"outer_not_replicated", "Manager or outer"},
            {"delivered", "it arrived in packet"}};
        for (const std::string files : {"server", "ada server"}) {
            const Outcome outcome = why(subject, files + " --json");
            INFO(files << ": " << outcome.out << outcome.err);
            REQUIRE(outcome.exit_code == 0);
            std::string error;
            const sheaf::Value answer = sheaf::detail::parse_json(outcome.out, error).value();
            const std::string verdict = *answer.find("verdict")->as<std::string>();
            CHECK(*answer.find("cause")->as<std::string>() == cause);
            CHECK(*answer.find("has") == sheaf::Value{cause == "delivered" || cause == "from_level"});
            CHECK_THAT(verdict, ContainsSubstring(detail));
            for (const auto& [name, phrase] : phrases)
                CHECK((verdict.find(phrase) != std::string::npos) == (name == cause));
        }
    }

    trace_tests::Scratch scratch;
};

TEST_CASE("why answers for a secondary player, and measures from the client's nearest view target") {
    Case stage;
    stage.ada.game().log_in_local_player({.player_name = "bob"});
    converge(stage.match);
    const auto actor_at = [&](float x) {
        return &stage.match.world().spawn<sheaf::Actor>(
            [&](sheaf::Actor& made) { made.location = sheaf::Vec3(x, 0, 0); });
    };
    stage.ada.connection().set_view_target(actor_at(90));
    stage.ada.connection("bob").add_view_target(*actor_at(40));
    stage.thing.set_relevance(Relevance::within(10) & Relevance::group());
    converge(stage.match);
    stage.expect(stage.thing.path(), "not_relevant", "one of the client's 2 players must be so alone");
    CHECK_THAT(stage.scratch.run("why '" + stage.thing.path() + "' --client bob server").out,
               ContainsSubstring("it was 40"));
    CHECK(stage.scratch.run("check server ada").exit_code == 0);
}

TEST_CASE("why says that a value arrived") {
    Case stage;
    stage.thing.x = 7;
    converge(stage.match);
    stage.expect(stage.thing.path(), "delivered");
    stage.expect(stage.thing.name() + ".x", "delivered", "x = 7");
    stage.expect("#" + std::to_string(stage.thing.net_guid().value) + ".y", "delivered", "y = 0");
    CHECK_THAT(stage.why("Thing.x").out,
               ContainsSubstring("The server set x = 7.") && ContainsSubstring("ada received it"));
}

TEST_CASE("why names an actor that is not relevant") {
    Case stage;
    stage.ada.connection().set_view_target(&stage.match.world().spawn<Pebble>());
    auto& part = stage.thing.create_subobject<Part>();
    stage.thing.set_relevance(Relevance::within(100));
    stage.thing.location = sheaf::Vec3(250, 0, 0);
    converge(stage.match);
    REQUIRE(stage.ada.find(stage.thing) == nullptr);
    stage.expect("Thing", "not_relevant", "250 from ada's viewpoint, and its radius is 100");
    stage.expect(part.name() + ".text", "not_relevant", "its actor");

    stage.thing.set_relevance(Relevance::group());
    stage.thing.set_group("red");
    converge(stage.match);
    stage.expect("Thing.x", "not_relevant", "'red'");
    stage.thing.set_relevance(Relevance::always());
    converge(stage.match);
    stage.expect(part.name() + ".text", "delivered");
}

TEST_CASE("why names an owner-only property") {
    Case stage;
    stage.thing.secret = "plans";
    stage.thing.x = 1;
    converge(stage.match);
    REQUIRE(copy_of(stage.ada, stage.thing).secret.get().empty());
    stage.expect("Thing.secret", "hidden", "ada does not own the actor");
    stage.expect("Thing.x", "delivered");

    stage.thing.set_owning_connection(&stage.ada.connection());
    converge(stage.match);
    stage.expect("Thing.secret", "delivered", "plans");
}

TEST_CASE("why names a value that is starved of bandwidth") {
    Case stage;
    stage.ada.connection().set_bytes_per_second(300);
    for (int i = 0; i < 40; ++i) stage.match.world().spawn<Pebble>().cargo = std::string(500, 'c');
    stage.match.step(10);
    stage.thing.x = 5;
    stage.match.step(3);
    REQUIRE(copy_of(stage.ada, stage.thing).x == 0);
    stage.expect("Thing.x", "starved", "300 bytes a second");
    stage.expect("Thing.y", "delivered");

    stage.ada.connection().set_bytes_per_second(1'000'000);
    converge(stage.match);
    stage.expect("Thing.x", "delivered");
}

TEST_CASE("why names a value whose packets were lost") {
    Case stage;
    // The long one is split.
    stage.thing.label = std::string(GENERATE(5, 4000), 'l');
    stage.ada.to_client().hold();
    REQUIRE(stage.match.step_until([&] { return count_lines(stage.match.trace(), {"packet_lost"}) > 0; }, 100));
    while (!stage.ada.to_client().held().empty()) stage.ada.to_client().drop(0);
    REQUIRE(copy_of(stage.ada, stage.thing).label.get().empty());
    stage.expect("Thing.label", "lost");
    stage.expect("Thing.x", "delivered");

    stage.ada.to_client().hold(false);
    converge(stage.match);
    stage.expect("Thing.label", "delivered");
    CHECK_THAT(stage.why("Thing.label").out, ContainsSubstring("up as lost"));
}

class Sluggish : public Thing {
    SHEAF_CLASS(Sluggish, Thing);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.max_update_rate(2); }
};

SHEAF_MODULE(sluggish, module) {
    module.add<Sluggish>();
}

TEST_CASE("why names a value that waits for the update rate, or behind a split bunch") {
    Case stage({.modules = {game_module(), sluggish_module()}});
    auto& sluggish = stage.match.world().spawn<Sluggish>();
    stage.match.step(2);
    sluggish.x = 1;
    stage.match.step(2);
    REQUIRE(copy_of(stage.ada, sluggish).x == 0);
    stage.expect("Sluggish.x", "update_rate", "one update in 0.5 s");

    stage.thing.label = std::string(4000, 'l');
    stage.match.step_server();
    stage.thing.x = 1;
    stage.match.step_server();
    stage.expect("Thing.x", "behind_split");
    converge(stage.match);
    stage.expect("Thing.x", "delivered");
}

TEST_CASE("why names a reference whose target the client lacks") {
    Case stage;
    auto& target = stage.match.world().spawn<Pebble>();
    target.set_relevance(Relevance::owner_only());
    stage.thing.target = Ref<sheaf::Object>(&target);
    converge(stage.match);
    REQUIRE(copy_of(stage.ada, stage.thing).target.get().get() == nullptr);
    stage.expect("Thing.target", "unresolved_reference", target.path());
    stage.expect("Pebble", "not_relevant", "only its owner");

    target.set_relevance(Relevance::always());
    converge(stage.match);
    stage.expect("Thing.target", "delivered");
}

TEST_CASE("why names a Manager that does not replicate") {
    Case stage;
    const auto& court = stage.match.world().spawn<Court>();
    converge(stage.match);
    const Score& score = *court.aside->find_inner<Score>();
    REQUIRE_FALSE(score.is_replicated());
    stage.expect(score.path() + ".total", "outer_not_replicated", court.aside->path() + " (class LocalReferee)");
    stage.expect("Aside", "not_replicated", "replicated()");
    stage.expect(court.left->find_inner<Audit>()->path(), "not_replicated", "server-only");
    stage.expect(court.left->find_inner<Score>()->path() + ".total", "delivered");
}

TEST_CASE("why knows of placed, destroyed and client-spawned actors") {
    Case stage(in_the_yard());
    const std::string path = stage.thing.path();
    const std::string own = stage.ada.world().spawn<Pebble>().path();
    stage.match.step();
    const std::string before = std::to_string(stage.match.server().tick_number());
    stage.match.step();
    stage.thing.destroy();
    converge(stage.match);
    stage.expect("Door.x", "from_level");
    stage.expect(path, "destroyed");
    CHECK_THAT(stage.why(path, "server --at " + before).out, ContainsSubstring("ada has it"));
    CHECK_THAT(stage.why(own).out, ContainsSubstring("ada spawned it"));
}

TEST_CASE("why admits what the trace cannot tell") {
    Case stage;
    stage.thing.x = 1;
    stage.match.step();
    CHECK_THAT(stage.why("Thing.x", "server --json").out, ContainsSubstring(R"("has":null,"cause":"in_flight")"));
    CHECK_THAT(stage.why("Thing.x", "server ada --json").out, ContainsSubstring(R"("has":true)"));
}

TEST_CASE("why folds a long life, and keeps players' text harmless") {
    Case stage;
    for (int i = 0; i < 100; ++i) {
        stage.thing.label = "\x1b[2J" + std::to_string(i);
        stage.match.step();
    }
    const std::string out = stage.why("Thing.label").out;
    CHECK(trace_tests::count_of(out, "\n") < 20);
    CHECK_THAT(out, ContainsSubstring("more such steps") && ContainsSubstring("2J99") && !ContainsSubstring("\x1b"));
}

TEST_CASE("why suggests near misses") {
    Case stage(in_the_yard());
    const auto refusal = [](const Outcome& outcome) {
        CHECK(outcome.exit_code == 2);
        return outcome.err;
    };
    CHECK_THAT(refusal(stage.why("dor.x")), ContainsSubstring("did you mean") && ContainsSubstring("yard/Door"));
    CHECK_THAT(refusal(stage.why("Door.lable")), ContainsSubstring("lists: label"));
    CHECK_THAT(refusal(stage.why("Thing")), ContainsSubstring("could be") && ContainsSubstring("yard/Gate"));
    CHECK_THAT(refusal(stage.why("Door", "ada")), ContainsSubstring("needs the server's trace"));
    CHECK_THAT(refusal(stage.why("Door", "server server")), ContainsSubstring("second server"));
    CHECK_THAT(refusal(stage.scratch.run("why Door --client eda server")), ContainsSubstring("it has ada"));
}

TEST_CASE("A trace of format 1 still opens") {
    const trace_tests::Scratch scratch;
    const std::string trace = " '" SHEAF_TRACE_FIXTURES "/format_1.jsonl'";
    const Outcome shown = scratch.run("show" + trace);
    CHECK(shown.exit_code == 0);
    CHECK(shown.err.empty());
    CHECK_THAT(shown.out, ContainsSubstring("ScoreSubsystem"));
    CHECK_THAT(scratch.run("why courtyard/mode --client ada" + trace).out,
               ContainsSubstring("ArenaMode is server-only"));
}

}  // namespace why_it_did_not_replicate
