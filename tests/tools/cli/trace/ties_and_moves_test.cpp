#include "played_match.hpp"
#include "stage.hpp"

#include <random>

namespace trace_tests::ties_and_moves {

using namespace sample;
using sheaf::Relevance;
using sheaf::Value;

class Shop : public sheaf::Actor {
    SHEAF_CLASS(Shop, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().server_request<&Self::buy>("buy").open_to_all();
        type.property<&Self::discount>("discount").group_only("guild").and_owner();
    }

public:
    sheaf::Result<int> buy(const std::string& ware) {
        if (ware != "axe") return sheaf::Error{"sold out"};
        return 25;
    }

    Replicated<int> discount = 0;
};

SHEAF_MODULE(shopping, module) {
    module.add<Shop>();
}

sheaf::testing::MatchOptions with_shops() {
    sheaf::testing::MatchOptions chosen = options();
    chosen.modules.push_back(shopping_module());
    return chosen;
}

struct Case : Stage {
    Case() : Stage(with_shops()) {}

    /// What the command prints for the traces so far. It must succeed.
    std::string run(const std::string& arguments) const {
        save_traces(scratch, match);
        const Outcome outcome = scratch.run(arguments);
        INFO(arguments << "\n" << outcome.out << outcome.err);
        CHECK(outcome.exit_code == 0);
        CHECK(outcome.err.empty());
        return outcome.out;
    }
    std::string why(const std::string& subject, const std::string& files = "server ada") const {
        return run("why '" + subject + "' --client ada " + files);
    }

    Scratch scratch;
};

std::string guid_of(const sheaf::Object& object) {
    return std::to_string(object.net_guid().value);
}

TEST_CASE("a request and its answer are shown under one id, on both sides") {
    Case stage;
    Shop& shop = stage.match.world().spawn<Shop>();
    stage.calm();
    copy_of(stage.ada, stage.thing).call<&Thing::knock>(Ref<sheaf::Object>(), "hello");
    copy_of(stage.ada, shop).request<&Shop::buy>("axe");
    copy_of(stage.ada, shop).request<&Shop::buy>("bow");
    stage.calm();
    for (const std::string side : {"server", "ada"}) {
        CHECK_THAT(stage.run("show " + side),
                   ContainsSubstring("rpc knock(") && ContainsSubstring("request 1 buy(\"axe\")") &&
                       ContainsSubstring("answer 1 to buy: 25") && ContainsSubstring("request 2 buy(\"bow\")") &&
                       ContainsSubstring("answer 2 to buy: error \"sold out\""));
    }
}

TEST_CASE("a move is described again, and its GUID lives on") {
    Case stage;
    auto& chest = stage.match.world().spawn<Thing>();
    // The channel with the lower number comes first in a packet.
    const bool is_back = GENERATE(true, false);
    Thing& from = is_back ? chest : stage.thing;
    Thing& to = is_back ? stage.thing : chest;
    Tag& tag = from.create_subobject<Tag>();
    const Tag& inner = tag.create_subobject<Tag>();
    stage.calm();
    const std::string old_path = tag.path();
    tag.move_to(to);
    tag.number = 7;
    stage.calm();

    CHECK(count_lines(stage.match.trace(), {"moved_from"}) == 2);
    CHECK(count_lines(stage.match.trace(), {R"("path":")" + inner.path(), "moved_from"}) == 1);
    CHECK_THAT(stage.run("show ada"), ContainsSubstring("take away #" + guid_of(tag)));
    for (const Lines* trace : {&stage.match.trace(), &stage.ada.trace()})
        CHECK(count_lines(*trace, {R"("moved":true)"}) == 1);
    CHECK(count_of(stage.run("show ada"), "moved here") == 1);
    stage.run("check server ada");
    for (const std::string side : {"server", "ada"}) {
        const Value entry = json_of(stage.run("guids --json --guid " + guid_of(tag) + " " + side));
        CHECK(*entry.find("path") == Value{tag.path()});
        CHECK(*entry.find("ended") == Value{});
        CHECK(number_in(entry, "moved") > number_in(entry, "first"));
    }
    for (const std::string& name : {old_path, tag.path(), tag.name()}) {
        CHECK_THAT(stage.why(name + ".number"), ContainsSubstring("moved it from " + old_path + " to " + tag.path()) &&
                                                    ContainsSubstring("ada has number = 7"));
    }
    stage.run("html server ada -o page");
    const std::string page = stage.scratch.read("page");
    const std::size_t last_edit = page.rfind(R"("layer":"wire","conn":1,"key":")" + guid_of(tag) + '"');
    REQUIRE(last_edit != std::string::npos);
    CHECK_THAT(page.substr(last_edit, page.find('\n', last_edit) - last_edit), ContainsSubstring(tag.path()));

    auto& vault = stage.match.world().spawn<Thing>();
    vault.set_relevance(Relevance::owner_only());
    tag.move_to(vault);
    stage.calm();
    CHECK_THAT(stage.why(inner.name()), ContainsSubstring("its actor is not relevant to ada"));
    CHECK_THAT(stage.run("guids ada --guid " + guid_of(tag)), ContainsSubstring("hidden"));
}

TEST_CASE("a value that has arrived in a joint is not delivered until the rest has") {
    Case stage;
    auto& chest = stage.match.world().spawn<Thing>();
    stage.calm();
    stage.thing.x = 3;
    chest.label = std::string(4000, 'c');
    stage.match.world().send_together(stage.thing, chest);

    // A middle packet holds only a fragment of the label.
    sheaf::testing::PacketLane& lane = stage.ada.to_client();
    lane.hold();
    stage.match.step();
    REQUIRE(lane.held().size() >= 3);
    lane.drop(lane.held().size() / 2);
    while (!lane.held().empty()) lane.deliver(0);
    stage.match.step(2);
    REQUIRE(copy_of(stage.ada, stage.thing).x == 0);
    for (const std::string files : {"server", "server ada"}) {
        CHECK_THAT(stage.why(stage.thing.name() + ".x", files + " --json"),
                   ContainsSubstring(R"("cause":"tied")") && ContainsSubstring("sent together with " + chest.path()));
    }
    save_traces(stage.scratch, stage.match);
    CHECK_THAT(stage.scratch.run("diff server ada").out, ContainsSubstring("x was last sent as 3"));

    lane.hold(false);
    lane.release_all();
    stage.calm();
    CHECK_THAT(stage.why(stage.thing.name() + ".x"), ContainsSubstring("ada has x = 3"));
    CHECK_THAT(stage.run("show server"), ContainsSubstring("in joint 1 of 2 bunches"));
    CHECK(count_of(stage.run("show ada"), "applied with joint 1") == 2);
    CHECK_THAT(stage.run("show ada --bits"), ContainsSubstring("field   x = 3"));
    CHECK_THAT(stage.run("stats ada"), ContainsSubstring("Thing.label") && ContainsSubstring("Thing.x"));
    stage.run("diff server ada");
}

/// Moves with and without joints, among actors of which `ada` never sees the last.
void shuffle(Case& stage, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<Thing*> things{&stage.thing};
    while (things.size() < 4) things.push_back(&stage.match.world().spawn<Thing>());
    things.back()->set_relevance(Relevance::owner_only());
    std::vector<Part*> parts;
    while (parts.size() < 5) parts.push_back(&stage.thing.create_subobject<Part>());
    Tag& tag = stage.thing.create_subobject<Tag>();
    for (int tick = 0; tick < 80; ++tick) {
        Part& part = *parts[random() % parts.size()];
        part.text = std::string(random() % 6 == 0 ? 2500 : 3, static_cast<char>('a' + tick % 26));
        if (random() % 4 == 0) part.call<&Part::ring>(tick);
        if (random() % 2 == 0) part.move_to(*things[random() % things.size()]);
        if (random() % 3 == 0) tag.move_to(part);
        tag.number = tick;
        stage.match.step(1 + random() % 3);
    }
}

TEST_CASE("moves and joints over a bad link keep the rules, add up and end equal") {
    const unsigned seed = GENERATE(range(1U, 13U));
    CAPTURE(seed);
    Case stage;
    stage.ada.set_link(stormy_link());
    shuffle(stage, seed);
    stage.calm();
    REQUIRE(count_lines(stage.ada.trace(), {R"("applied":true)"}) > 0);

    CHECK_THAT(stage.run("check server ada"), !ContainsSubstring("could not be made"));
    CHECK_THAT(stage.run("diff --limit 1 server ada"), ContainsSubstring("nothing is still different"));
    for (const std::string side : {"server", "ada"})
        CHECK_THAT(stage.run("stats " + side),
                   !ContainsSubstring("missing from the trace") && !ContainsSubstring("not itemised"));
}

TEST_CASE("why spells out a combined rule") {
    Case stage;
    stage.ada.connection().set_view_target(&stage.match.world().spawn<Pebble>());
    stage.thing.location = sheaf::Vec3(50, 0, 0);
    stage.thing.set_group("party", "red");
    stage.thing.set_relevance(Relevance::within(20) | (Relevance::within(100) & Relevance::group("party")));
    stage.calm();
    CHECK_THAT(stage.why("Thing"),
               ContainsSubstring(
                   "it is not relevant to ada: ada must be within 20, or within 100 and in its party 'red' (no)") &&
                   ContainsSubstring("it was 50 from ada's viewpoint"));

    stage.ada.connection().join_group("red");
    stage.calm();
    CHECK_THAT(stage.why("Thing"), ContainsSubstring("in its party 'red' (yes)") && ContainsSubstring("ada has it"));
}

TEST_CASE("why names the kind of group that hides a property") {
    Case stage;
    Shop& shop = stage.match.world().spawn<Shop>();
    shop.discount = 10;
    shop.set_group("party", "red");
    shop.set_group("guild", "smiths");
    stage.ada.connection().join_group("red");
    stage.calm();
    CHECK_THAT(stage.why("Shop.discount"),
               ContainsSubstring("because discount is for the actor's guild and its owner"));
    CHECK_THAT(stage.run("show ada --class Shop"),
               ContainsSubstring("in its party") && !ContainsSubstring("in its guild"));

    stage.ada.connection().join_group("smiths");
    stage.calm();
    CHECK_THAT(stage.why("Shop.discount"), ContainsSubstring("ada has discount = 10"));
}

}  // namespace trace_tests::ties_and_moves
