#include "proxy/apply/guid_table.hpp"
#include "stage.hpp"

#include <sheaf/replication/detail/schema.hpp>

#include <nlohmann/json.hpp>

namespace exports {

using namespace sample;
using nlohmann::json;
using sheaf::detail::GuidTable;

std::vector<json> bunches_in(const Lines& trace) {
    std::vector<json> bunches;
    for (const std::string& line : trace) {
        if (json record = json::parse(line); record["type"] == "bunch") bunches.push_back(std::move(record));
    }
    return bunches;
}

Lines export_names(const json& bunch) {
    Lines names;
    for (const json& entry : bunch["exports"]) names.push_back(entry["name"]);
    return names;
}

TEST_CASE("Exports come first, outers first, repeat until acked and then stop") {
    Match match(options());
    const MatchClient& ada = match.join("ada");
    ada.to_server().hold();
    for (int i = 0; i < 2; ++i) {
        match.world().spawn<Pebble>();
        match.step();
    }
    ada.to_server().release_all();
    match.settle();
    match.world().spawn<Pebble>();
    match.settle();

    const std::vector<json> bunches = bunches_in(ada.trace());
    REQUIRE(bunches.size() == 3);
    CHECK(export_names(bunches[0]) == Lines{"game", "Default__Pebble", "empty"});
    CHECK(export_names(bunches[1]) == export_names(bunches[0]));
    CHECK(export_names(bunches[2]) == Lines{});
    CHECK(bunches[2]["archetype"] == bunches[0]["exports"][1]["guid"]);
}

TEST_CASE("Both sides trace the same bunches, with the outer only where it was on the wire") {
    Match match(in_the_yard());
    const MatchClient& ada = match.join("ada");
    auto& machine = match.world().spawn<Machine>();
    auto& referee = machine.add_component<Referee>();
    match.step();
    machine.location = sheaf::Vec3(0.5F);
    match.step();
    machine.call<&Thing::ping>(1);
    referee.destroy();
    match.step();
    machine.label = std::string(3000, 'l');
    match.settle();
    machine.destroy();
    placed<Thing>(match.world(), "Gate").destroy();
    match.settle();

    std::vector<json> sent = bunches_in(match.trace());
    for (json& bunch : sent) bunch["dir"] = "recv";
    CHECK(sent == bunches_in(ada.trace()));

    const auto open = std::ranges::find_if(sent, [](const json& bunch) { return bunch.contains("archetype"); });
    REQUIRE(open != sent.end());
    const json& blocks = (*open)["blocks"];
    REQUIRE(blocks.size() == 4);
    CHECK(export_names(*open) == Lines{"Default__Machine", "Motor", "Referee"});
    CHECK_FALSE(blocks[1].contains("actor_is_outer"));
    CHECK(blocks[2]["actor_is_outer"] == true);
    CHECK_FALSE(blocks[2].contains("outer"));
    CHECK(blocks[3]["actor_is_outer"] == false);
    CHECK(blocks[3]["outer"] == blocks[2]["guid"]);
}

TEST_CASE("A reader resolves outer and then name, and says what it lacks or what differs") {
    sheaf::Engine engine({.net_mode = sheaf::NetMode::client, .modules = {game_module()}});
    const sheaf::Class& score = engine.class_of<Score>();
    const std::uint32_t checksum = sheaf::detail::class_checksum(score);
    GuidTable guids(engine);
    REQUIRE(guids.add_export({.guid = {3}, .name = "game"}));

    SECTION("a match") {
        CHECK(guids.add_export({.guid = {5}, .outer = {3}, .name = "Score", .checksum = checksum}));
        CHECK(guids.find({5}) == &score);
    }
    SECTION("another checksum") {
        CHECK_THAT(guids.add_export({.guid = {5}, .outer = {3}, .name = "Score", .checksum = checksum + 1}).error(),
                   ContainsSubstring("checksum mismatch") && ContainsSubstring("game/Score"));
        CHECK(guids.find({5}) == nullptr);
    }
    SECTION("a missing object") {
        CHECK(guids.add_export({.guid = {5}, .outer = {3}, .name = "Maybe", .no_load = true}));
        CHECK_THAT(guids.add_export({.guid = {7}, .outer = {3}, .name = "Needed"}).error(),
                   ContainsSubstring("lacks game/Needed"));
    }
}

}  // namespace exports
