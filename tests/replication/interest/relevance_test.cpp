#include "stage.hpp"

#include <glm/geometric.hpp>

#include <random>

namespace relevance {

using namespace sample;
using sheaf::Relevance;
using sheaf::Vec3;

struct ViewStage : Stage {
    explicit ViewStage(sheaf::testing::MatchOptions chosen = options())
        : Stage(std::move(chosen)), eye(match.world().spawn<Pebble>()) {
        ada.connection().set_view_target(&eye);
    }
    bool sees(const sheaf::Actor& actor) {
        converge(match);
        return ada.find(actor) != nullptr;
    }
    Pebble& eye;
};

TEST_CASE("An actor is seen within its radius, and then until it is a tenth further") {
    ViewStage stage;
    stage.thing.set_relevance(Relevance::within(100));
    const bool viewer_moves = GENERATE(false, true);
    const auto sees_at = [&](float distance) {
        (viewer_moves ? stage.eye.location : stage.thing.location) = Vec3(-distance, 0, 0);
        return stage.sees(stage.thing);
    };
    CHECK(sees_at(109));
    CHECK_FALSE(sees_at(111));
    CHECK(take_journal(stage.ada) == Lines{"left", "irrelevant at x 0"});
    CHECK_FALSE(sees_at(100.2F));
    CHECK(sees_at(99.9F));
    CHECK_FALSE(sees_at(40'000));
    CHECK_FALSE(sees_at(std::numeric_limits<float>::quiet_NaN()));
    CHECK(sees_at(0));

    stage.ada.connection().set_view_target(nullptr);
    CHECK_FALSE(stage.sees(stage.thing));
    stage.thing.set_owning_connection(&stage.ada.connection());
    CHECK(stage.sees(stage.thing));
}

TEST_CASE("The grid agrees with plain distances as actors of many radii and the viewer wander and jump") {
    ViewStage stage({.modules = {game_module()}, .trace = false});
    std::mt19937 random(GENERATE(1U, 2U));
    const auto somewhere = [&](float reach) {
        const auto along = [&] { return (static_cast<float>(random() % 2001) / 1000 - 1) * reach; };
        return Vec3(along(), along(), along() / 10);
    };
    std::vector<sheaf::Actor*> movers{&stage.eye};
    for (int i = 0; i < 150; ++i) {
        movers.push_back(&stage.match.world().spawn<Pebble>());
        movers.back()->set_relevance(Relevance::within(static_cast<float>(20 + random() % 200)));
    }
    for (int round = 0; round < 40; ++round) {
        for (sheaf::Actor* mover : movers) {
            const auto choice = random() % 10;
            if (choice == 0 || round == 0)
                mover->location = somewhere(300);
            else if (choice < 6)
                mover->location += somewhere(15);
        }
        stage.match.settle();
        for (const sheaf::Actor* actor : std::span(movers).subspan(1)) {
            const float share = glm::distance(*actor->location, *stage.eye.location) / actor->relevance().radius;
            if (share < 0.999F || share > 1.101F) REQUIRE((stage.ada.find(*actor) != nullptr) == (share < 1));
        }
    }
}

TEST_CASE("A viewer and an actor that jump together stay in view") {
    ViewStage stage;
    stage.thing.set_relevance(Relevance::within(10));
    stage.calm();
    stage.thing.location = stage.eye.location = Vec3(5000, 0, 0);
    CHECK(stage.sees(stage.thing));
    CHECK(take_journal(stage.ada) == Lines{});
}

TEST_CASE("A tied actor is seen with its leader") {
    ViewStage stage;
    stage.thing.set_relevance(Relevance::within(10));
    auto& tied = stage.match.world().spawn<Pebble>([&](Pebble& each) { each.tie_relevance_to(stage.thing); });
    auto& owned =
        stage.match.world().spawn<Pebble>(&tied, [](Pebble& each) { each.set_relevance(Relevance::with_owner()); });
    CHECK(stage.sees(owned));
    stage.thing.location = Vec3(50);
    CHECK_FALSE(stage.sees(tied));
    CHECK_FALSE(stage.sees(owned));
    stage.eye.location = Vec3(50);
    CHECK(stage.sees(owned));
    stage.thing.destroy();
    CHECK_FALSE(stage.sees(owned));
}

class Shy : public sheaf::Actor {
    SHEAF_CLASS(Shy, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().relevance(Relevance::custom()); }
    bool is_relevant_to(const sheaf::Connection& connection) const override {
        return connection.player_name() == shown_to;
    }

public:
    std::string shown_to;
};

SHEAF_MODULE(shy, module) {
    module.add<Shy>();
}

TEST_CASE("A filter decides for each connection, with nothing to flush") {
    ViewStage stage({.modules = {game_module(), shy_module()}});
    const MatchClient& bob = stage.match.join("bob");
    auto& shy = stage.match.world().spawn<Shy>();
    CHECK_FALSE(stage.sees(shy));
    shy.shown_to = "ada";
    CHECK(stage.sees(shy));
    CHECK(bob.find(shy) == nullptr);
    shy.shown_to = "bob";
    CHECK_FALSE(stage.sees(shy));
    CHECK(bob.find(shy) != nullptr);
}

TEST_CASE("A placed actor out of view stays as it was, catches up on return, and is destroyed wherever it is") {
    ViewStage stage(in_the_yard());
    auto& door = placed<Thing>(stage.match.world(), "Door");
    const Ref<Thing> copy = placed<Thing>(stage.ada.world(), "Door");
    door.set_relevance(Relevance::within(10));
    door.add_component<Part>();
    stage.calm();

    stage.eye.location = Vec3(100);
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"left", "part irrelevant with ", "lost Part"});
    door.x = 8;
    converge(stage.match);
    CHECK(copy->x == 7);

    stage.eye.location = Vec3(0);
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"gained Part", "part begins with ", "x 7 to 8, y 0"});

    stage.eye.location = Vec3(100);
    stage.step_and_lose();
    door.destroy();
    converge(stage.match);
    CHECK_FALSE(copy);
}

TEST_CASE("A client that comes back matches the server, whatever happened meanwhile") {
    Stage stage(in_the_yard());
    auto& part = stage.thing.add_component<Part>();
    auto& doomed = stage.match.world().spawn<Pebble>();
    stage.calm();
    stage.ada.leave();
    stage.match.settle();

    doomed.destroy();
    part.destroy();
    placed<Thing>(stage.match.world(), "Gate").destroy();
    const auto& newcomer = stage.match.world().spawn<Pebble>();
    const MatchClient& again = stage.match.join("ada");
    converge(stage.match);
    CHECK(again.world().actors<Pebble>() == std::vector{again.find(newcomer)});
    CHECK(copy_of(again, stage.thing).components().empty());
    CHECK(again.world().level().find_placed("Gate") == nullptr);
}

TEST_CASE("The first view is complete only when all of it is there") {
    Match match({.modules = {game_module()}, .bytes_per_second = 20'000, .link = bad_link(), .trace = false});
    for (int i = 0; i < 2000; ++i) match.world().spawn<Pebble>();
    const MatchClient& late = match.join("late");
    std::vector<std::size_t> counts;
    const auto watch =
        late.game().first_view_complete.subscribe([&] { counts.push_back(late.world().actors().size()); });
    converge(match);
    CHECK(counts == std::vector<std::size_t>{2000});
}

}  // namespace relevance
