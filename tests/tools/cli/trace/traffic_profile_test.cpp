#include "played_match.hpp"
#include "stage.hpp"

namespace trace_tests::traffic_profile {

using namespace sample;
using sheaf::Value;

std::uint64_t profiled_bits(const Match& match, std::string_view manager, std::string_view subsystem = {}) {
    for (const sheaf::ProfileEntry& entry : match.server().stats().profile) {
        if (entry.manager == manager && entry.subsystem == subsystem) return entry.sent_bits;
    }
    return 0;
}

/// Of the object's blocks and calls in the server's trace, from that line on.
std::uint64_t traced_bits(const Match& match, const sheaf::Object& object, std::size_t first_line) {
    std::uint64_t bits = 0;
    for (const std::string& line : std::span(match.trace()).subspan(first_line)) {
        if (!line.starts_with(R"({"type":"bunch")")) continue;
        const Value bunch = json_of(line);
        for (const Value& block : *bunch.find("blocks")->as<Value::List>()) {
            if (number_in(block, "guid") == object.net_guid().value) bits += number_in(block, "bits");
        }
    }
    return bits;
}

TEST_CASE("the profile counts the bits that the trace shows, for all clients, while it is on") {
    Stage stage;
    stage.match.join("bob").set_link(stormy_link());
    Score& score = *stage.thing.create_subobject<Referee>().inners<Score>().front();
    stage.calm();

    const std::size_t first_line = stage.match.trace().size();
    REQUIRE(stage.match.server().execute("profile on").ok);
    for (int tick = 1; tick <= 20; ++tick) {
        score.total = tick * tick;
        if (tick % 4 == 0) score.call<&Score::cheer>();
        if (tick % 5 == 0) stage.thing.label = std::to_string(tick);
        stage.match.step();
    }
    stage.calm();
    const std::uint64_t bits = traced_bits(stage.match, score, first_line);
    CHECK(bits > 20 * 8);
    CHECK(profiled_bits(stage.match, "Referee", "Score") == bits);
    CHECK(profiled_bits(stage.match, "Thing") == traced_bits(stage.match, stage.thing, first_line));

    REQUIRE(stage.match.server().execute("profile off").ok);
    score.total = 1;
    stage.calm();
    CHECK(profiled_bits(stage.match, "Referee", "Score") == bits);
}

TEST_CASE("the profile divides a split bunch among its objects, and counts a fragment that is sent again") {
    Stage stage;
    auto& referee = stage.thing.create_subobject<Referee>();
    Tag& tag = referee.create_subobject<Tag>();
    stage.calm();

    const std::size_t first_line = stage.match.trace().size();
    REQUIRE(stage.match.server().execute("profile on").ok);
    stage.thing.label = std::string(5000, 'a');
    tag.number = 1000;
    const bool is_lost = GENERATE(false, true);
    if (is_lost) stage.step_and_lose();
    stage.calm();

    // The trace lists a split bunch's blocks once.
    const std::uint64_t copies = is_lost ? 2 : 1;
    CHECK(profiled_bits(stage.match, "Thing") == copies * traced_bits(stage.match, stage.thing, first_line));
    CHECK(profiled_bits(stage.match, "Referee") == copies * traced_bits(stage.match, tag, first_line));
    CHECK(profiled_bits(stage.match, "Referee") > 0);
}

TEST_CASE("a profile that begins under a split bunch counts the rest towards its actor") {
    Stage stage;
    stage.thing.label = std::string(5000, 'a');
    stage.step_and_lose();
    REQUIRE(stage.match.server().execute("profile on").ok);
    stage.calm();
    CHECK(profiled_bits(stage.match, "Thing") / 8 / 100 == 50);
}

}  // namespace trace_tests::traffic_profile
