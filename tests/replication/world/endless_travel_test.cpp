#include "stage.hpp"

namespace endless_travel {

using namespace sample;

sheaf::LevelDescription beach() {
    sheaf::LevelDescription level{.name = "beach"};
    for (int i = 0; i < 50; ++i) level.actors.push_back({"Pebble" + std::to_string(i), "Pebble"});
    return level;
}

TEST_CASE("a client can travel for ever, and its references into the old world end as gone") {
    Match match({.modules = {game_module()}, .levels = {beach()}, .trace = false});
    MatchClient& ada =
        match.join("ada", {.configure_client = [](sheaf::ClientOptions& client) { client.max_objects = 200; }});

    for (int round = 0; round < 12; ++round) {
        auto& thing = match.world().spawn<Thing>();
        auto& spawned = match.world().spawn<Pebble>();
        auto& unseen = match.world().spawn<Pebble>();
        unseen.set_relevance(sheaf::Relevance::owner_only());
        for (Pebble* pebble : match.world().actors<Pebble>()) ++pebble->weight;

        // Copies of references that came over the network: to a placed actor, a spawned one, and one never seen.
        std::vector<Ref<sheaf::Object>> copies;
        for (Pebble* target : {&placed<Pebble>(match.world(), "Pebble0"), &spawned, &unseen}) {
            thing.target = Ref<sheaf::Object>(target);
            converge(match);
            copies.push_back(copy_of(ada, thing).target);
        }
        for (Pebble* pebble : match.world().actors<Pebble>()) pebble->set_relevance(sheaf::Relevance::owner_only());
        converge(match);

        match.game().travel(beach());
        converge(match);
        for (const Ref<sheaf::Object>& copy : copies) CHECK(copy.state() == sheaf::RefState::gone);
    }
}

class Memory : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Memory, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::place>("place"); }

public:
    Replicated<Ref<Pebble>> place;
};

SHEAF_MODULE(memories, module) {
    module.add<Memory>();
}

TEST_CASE("a reference into the old world that arrives after the travel is gone too") {
    Match match({.modules = {game_module(), memories_module()}, .levels = {beach()}});
    MatchClient& ada = match.join("ada");
    auto& target = GENERATE(false, true) ? placed<Pebble>(match.world(), "Pebble0") : match.world().spawn<Pebble>();
    target.set_relevance(sheaf::Relevance::owner_only());
    converge(match);

    ada.to_client().hold();
    match.game().subsystem<Memory>()->place = Ref(target);
    match.step();
    match.game().travel(beach());
    match.step(2);
    REQUIRE(ada.connection().is_in_world());
    ada.to_client().deliver(0);
    ada.step();
    CHECK(ada.game().subsystem<Memory>()->place.state() == sheaf::RefState::gone);
}

TEST_CASE("what a level sets is not sent, and still holds after the actor has been out of view") {
    const auto configure = [](sheaf::Actor& actor) {
        auto& thing = static_cast<Thing&>(actor);
        thing.location = sheaf::Vec3(100, 200, 3);
        thing.label = "from the level's file";
        thing.secret = "for its owner alone";
        thing.items.push_back("an element of the file");
        thing.y = 7;
    };
    Match match({.modules = {game_module()}, .levels = {{.name = "shed", .actors = {{"Door", "Thing", configure}}}}});
    MatchClient& ada = match.join("ada");
    const Wiretap tap(ada);
    auto& door = placed<Thing>(match.world(), "Door");

    // The client's own write must not become the base of a short number.
    copy_of(ada, door).location = sheaf::Vec3(-5);
    door.x = 1;
    converge(match);
    CHECK(count_lines(match.trace(), {R"("type":"bunch")", "location"}) == 0);

    door.location += sheaf::Vec3(0.05F, 0, 0);
    door.items.push_back("one more");
    door.y = 0;
    door.set_owning_connection(&ada.connection());
    converge(match);
    CHECK(copy_of(ada, door).secret == "for its owner alone");
    CHECK_FALSE(tap.heard("an element of the file"));

    door.set_owning_connection(nullptr);
    for (const sheaf::Relevance& relevance : {sheaf::Relevance::owner_only(), sheaf::Relevance::always()}) {
        door.set_relevance(relevance);
        converge(match);
    }
    CHECK(copy_of(ada, door).y == 0);
    CHECK_FALSE(tap.heard("from the level's file"));
    CHECK_FALSE(tap.heard("for its owner alone"));
}

}  // namespace endless_travel
