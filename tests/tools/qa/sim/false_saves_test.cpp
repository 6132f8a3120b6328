#include "oracle/oracle.hpp"

#include <catch.hpp>

#include <string>
#include <utility>

namespace sim_tests::saves {

using namespace sim;
using enum KeptActor::Return;

KeptObject object(const Key& key, const Key& outer, const std::string& type) {
    return {.key = key, .outer = outer, .values = {{"class", type}, {"open", "1"}}, .is_restored = true};
}

/// A rover with two items, which refers to the pawn of player 0, who also has a pet.
struct Restart {
    Restart() {
        saved = {.actors = {{{object("#1", "", "Rover"), object("#2", "#1", "Item"), object("#3", "#1", "Item")}},
                            {{object("#4", "", "Walker")}, with_spawn, 0},
                            {{object("#5", "", "Pet")}, with_player, 0}},
                 .levels = {"field", "cave for red"},
                 .features = {"turbo"},
                 .game_time = 2,
                 .world_time = 1,
                 .players = only(0)};
        saved.actors[0].objects[0].references["target"] = "#4";
        restored = saved;
    }

    std::vector<KeptObject>& rover() { return restored.actors[0].objects; }
    void leave_out_player() {
        restored.actors.resize(1);
        restored.players = 0;
    }
    /// Empty if there is none.
    std::string fault() {
        oracle.save_check().check_start(saved, restored);
        return oracle.violations().empty() ? "" : oracle.violations().front().message;
    }

    Oracle oracle;
    KeptMatch saved;
    KeptMatch restored;
};

TEST_CASE_METHOD(Restart, "The oracle accepts a restored match that has what was saved") {
    SECTION("with its players") {}
    SECTION("before they have returned") {
        leave_out_player();
        rover()[0].references["target"] = gone_key;
    }
    SECTION("with a subsystem that its collection has made anew") {
        rover().push_back({.key = "#9", .outer = "#1", .values = {{"class", "Cog"}}, .is_automatic = true});
    }
    CHECK(fault().empty());
    CHECK(oracle.evidence().restored_objects >= 3);
}

TEST_CASE_METHOD(Restart, "The oracle catches a restored match that differs from the save") {
    std::string expected;
    SECTION("in a value") {
        rover()[1].values["open"] = "0";
        expected = "the open of the Item #2";
    }
    SECTION("in a reference") {
        rover()[0].references["target"] = gone_key;
        expected = "the target of the Rover #1";
    }
    SECTION("in a reference to a player who is away") {
        leave_out_player();
        rover()[0].references["target"] = "#2";
        expected = "the target of the Rover #1";
    }
    SECTION("in an outer") {
        rover()[2].outer = "#2";
        expected = "the outer of the Item #3";
    }
    SECTION("in the order of subobjects") {
        std::swap(rover()[1], rover()[2]);
        expected = "the order [#1, #3, #2]";
    }
    SECTION("by lacking a subobject") {
        rover().pop_back();
        expected = "lacks the Item #3";
    }
    SECTION("by a subobject too many") {
        rover().push_back(object("#9", "#1", "Item"));
        expected = "has the Item #9";
    }
    SECTION("by an actor that is there twice") {
        restored.actors.push_back(restored.actors[0]);
        expected = "#1 twice";
    }
    SECTION("by lacking an actor") {
        restored.actors.erase(restored.actors.begin());
        expected = "lacks the Rover #1";
    }
    SECTION("by a placed actor that was destroyed") {
        restored.actors.push_back({{{.key = "sim/field/P1", .values = {{"class", "Rover"}}}}});
        expected = "has the Rover sim/field/P1";
    }
    SECTION("in its levels") {
        restored.levels.back() = "cave for blue";
        expected = "the levels";
    }
    SECTION("in its features") {
        restored.features.clear();
        expected = "the features";
    }
    SECTION("in its time") {
        restored.world_time = 0;
        expected = "the times";
    }
    SECTION("by a pawn that starts anew") {
        restored.actors[1].objects = {{.key = "#9", .values = {{"class", "Walker"}}}};
        expected = "lacks the Walker #4";
    }
    SECTION("by lacking what a player took along") {
        restored.actors.pop_back();
        expected = "lacks the Pet #5";
    }
    SECTION("by giving that to another player") {
        restored.actors[2].player = 1;
        expected = "has the Pet #5";
    }
    CHECK_THAT(fault(), ContainsSubstring(expected));
}

}  // namespace sim_tests::saves
