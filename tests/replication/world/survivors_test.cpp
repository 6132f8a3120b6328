#include "delve.hpp"
#include "stage.hpp"

namespace survivors {

using namespace sample;
using sheaf::RefState;

class Caravan : public Court {
    SHEAF_CLASS(Caravan, Court);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.survives_travel(); }

public:
    int ticks = 0;
    int alarms = 0;

private:
    void on_begin_play() override {
        set_tick_interval(sheaf::Seconds(0));
        set_repeating_timer(sheaf::Seconds(0), [this] { ++alarms; });
    }
    void on_tick(sheaf::Seconds /*delta*/) override { ++ticks; }
};

class Depot : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Depot, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

class Hero : public sheaf::Pawn {
    SHEAF_CLASS(Hero, sheaf::Pawn);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.survives_travel(); }
};

class Mind : public sheaf::PlayerController {
    SHEAF_CLASS(Mind, sheaf::PlayerController);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.survives_travel(); }
};

class Career : public sheaf::PlayerState {
    SHEAF_CLASS(Career, sheaf::PlayerState);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.survives_travel(); }
};

SHEAF_MODULE(journeys, module) {
    module.add<Caravan, Depot, Hero, Mind, Career>();
}

sheaf::testing::MatchOptions journey(std::uint64_t seed = 0) {
    sheaf::testing::MatchOptions chosen = delving();
    chosen.modules.push_back(journeys_module());
    chosen.levels.push_back({.name = "road"});
    if (seed != 0) chosen.link = bad_link();
    chosen.seed = seed;
    chosen.trace = false;
    return chosen;
}

void travel(Match& match, const char* level) {
    REQUIRE(match.game().travel(level));
    match.step_server();
}

TEST_CASE("a survivor stays the same object on each side, with its Managers, its timers and its ticks") {
    sheaf::testing::MatchOptions chosen = journey(GENERATE(0U, 1U, 2U));
    chosen.net_mode = GENERATE(sheaf::NetMode::dedicated_server, sheaf::NetMode::listen_server);
    Stage stage(chosen);
    Match& match = stage.match;
    auto& caravan = match.world().add_level("cave").spawn<Caravan>();
    Score& score = *caravan.left->subsystem<Score>();
    stage.calm();
    const Ref<Caravan> copy(copy_of(stage.ada, caravan));
    const Ref<Score> score_copy(copy_of(stage.ada, score));

    // The client has yet to load the first of these when the second follows.
    travel(match, "inn");
    travel(match, "road");
    converge(match);
    CHECK(caravan.outer() == &match.world().level());
    CHECK(stage.ada.find(caravan) == copy.get());
    CHECK(stage.ada.find(score) == score_copy.get());
    for (const sheaf::Engine* side : {&match.engine(), &stage.ada.engine()}) {
        const Lines journal = take_journal(*side);
        CHECK(count_lines(journal, {"referee begins"}) == 0);
        // Only the placed Umpire has ended.
        CHECK(count_lines(journal, {"init Score"}) == 1);
    }
    for (Caravan* each : {&caravan, copy.get()}) each->ticks = each->alarms = 0;
    match.step(3);
    for (const Caravan* each : {&caravan, copy.get()}) CHECK(std::pair(each->ticks, each->alarms) == std::pair(3, 3));

    const MatchClient& bob = match.join("bob");
    score.total = 4;
    converge(match);
    CHECK(copy_of(bob, score).total == 4);
}

TEST_CASE("references to and from a survivor, and calls around its travel") {
    Stage stage(journey(GENERATE(0U, 1U, 2U, 3U)));
    Match& match = stage.match;
    auto& first = match.world().spawn<Traveller>();
    auto& second = match.world().spawn<Traveller>();
    first.set_owning_connection(&stage.ada.connection());
    first.target = Ref<sheaf::Object>(second.motor.get());
    second.target = Ref<sheaf::Object>(stage.thing);
    stage.calm();
    Traveller& copy = copy_of(stage.ada, first);

    first.call<&Thing::ping>(1);
    const auto ending = match.world().actor_ending_play.subscribe([&](sheaf::Actor& actor, sheaf::EndPlayReason) {
        if (&actor == &stage.thing) first.call<&Thing::ping>(2);
    });
    travel(match, "cave");
    auto& chest = placed<Thing>(match.world(), "Chest");
    chest.target = Ref<sheaf::Object>(first);
    first.call<&Thing::point_at>(Ref<sheaf::Object>(chest));
    copy.call<&Thing::order>(7);
    converge(match);

    Lines journal = take_journal(stage.ada);
    std::erase_if(journal,
                  [](const std::string& line) { return !line.starts_with("ping") && !line.starts_with("point"); });
    CHECK(journal == Lines{"ping 1 at x 0", "ping 2 at x 0", "point at Thing"});
    CHECK(count_lines(take_journal(match.engine()), {"order 7 from ada"}) == 1);
    CHECK(copy.target.get().get() == &copy_of(stage.ada, *second.motor));
    CHECK(copy_of(stage.ada, second).target.state() == RefState::gone);
    CHECK(copy_of(stage.ada, chest).target.get().get() == &copy);
}

TEST_CASE("a survivor that is destroyed or hidden during the travel goes from the client") {
    Stage stage(journey(GENERATE(0U, 1U, 2U)));
    const Ref<Traveller> traveller(stage.match.world().spawn<Traveller>());
    auto& holder = stage.match.world().spawn<Traveller>();
    holder.target = Ref<sheaf::Object>(*traveller);
    stage.calm();
    const Replicated<Ref<sheaf::Object>>& held = copy_of(stage.ada, holder).target;
    const bool is_destroyed = GENERATE(false, true);
    const auto lose = [&] {
        traveller->call<&Thing::ping>(0);
        is_destroyed ? traveller->destroy() : traveller->set_relevance(sheaf::Relevance::owner_only());
    };
    const bool is_early = GENERATE(false, true);
    const auto ending = stage.match.world().actor_ending_play.subscribe([&](sheaf::Actor& actor, sheaf::EndPlayReason) {
        if (is_early && &actor == &stage.thing) lose();
    });
    travel(stage.match, "road");
    if (!is_early) lose();
    converge(stage.match);
    CHECK(held.state() == (is_destroyed ? RefState::gone : RefState::pending));
    CHECK(stage.ada.world().actors().size() == 1);
    CHECK(pings_in(take_journal(stage.ada)) == Lines{"ping 0"});
    if (is_destroyed) return;

    traveller->set_relevance(sheaf::Relevance::always());
    converge(stage.match);
    CHECK(held.get().get() == &copy_of(stage.ada, *traveller));
}

TEST_CASE("what a survivor spawns beside itself as the old world ends goes with that world") {
    Stage stage(journey());
    auto& traveller = stage.match.world().spawn<Traveller>();
    const auto ending = stage.match.world().actor_ending_play.subscribe([&](sheaf::Actor& actor, sheaf::EndPlayReason) {
        if (&actor == &stage.thing) sheaf::cast<sheaf::Level>(traveller.outer())->spawn<Thing>().call<&Thing::ping>(0);
    });
    travel(stage.match, "road");
    converge(stage.match);
    CHECK(stage.ada.world().actors().size() == 1);
}

TEST_CASE("a subobject can leave a survivor and return while the client loads") {
    Stage stage(journey());
    auto& traveller = stage.match.world().spawn<Traveller>();
    auto& tag = traveller.create_subobject<Tag>();
    stage.calm();

    // The client cannot ack the closes, so it stays in the old world.
    stage.ada.to_server().hold();
    travel(stage.match, "road");
    tag.move_to(*stage.match.game().subsystem<Depot>());
    stage.match.step(2);
    tag.move_to(traveller);
    stage.match.step(2);
    stage.ada.to_server().release_all();
    converge(stage.match);
    CHECK(stage.ada.find(tag) != nullptr);
}

TEST_CASE("a level does not place again a survivor that has come back to it") {
    sheaf::testing::MatchOptions chosen = journey(GENERATE(0U, 1U));
    chosen.level = "inn";
    Stage stage(chosen);
    Match& match = stage.match;
    const Ref<Traveller> bard(placed<Traveller>(match.world(), "Bard"));
    bard->x = 9;
    for (const char* level : {"road", "inn", "inn"}) {
        travel(match, level);
        converge(match);
        CHECK(match.world().actors<Traveller>() == std::vector{bard.get()});
        CHECK(stage.ada.world().actors<Traveller>() == std::vector{stage.ada.find(*bard)});
    }
    CHECK(copy_of(stage.ada, *bard).x == 9);
    CHECK(count_lines(take_journal(match.engine()), {"part begins"}) == 0);

    bard->destroy();
    travel(match, "inn");
    converge(match);
    CHECK(stage.ada.world().level().find_placed("Bard") != nullptr);
}

TEST_CASE("the next game mode takes over whichever of a player's actors survive") {
    const unsigned surviving = GENERATE(range(0U, 8U));
    CAPTURE(surviving);
    const auto set_up = [surviving](sheaf::Actor& actor) {
        auto& mode = static_cast<sheaf::GameMode&>(actor);
        mode.location = sheaf::Vec3(5, 0, 0);
        if ((surviving & 1U) != 0) mode.controller_class.set<Mind>();
        if ((surviving & 2U) != 0) mode.player_state_class.set<Career>();
        if ((surviving & 4U) != 0) mode.pawn_class.set<Hero>();
    };
    sheaf::testing::MatchOptions chosen = journey(surviving + 1);
    chosen.levels = {{.name = "town", .actors = {{"mode", "GameMode", set_up}}}};
    Match match(chosen);
    const MatchClient& ada = match.join("ada");
    using Trio = std::array<Ref<sheaf::Actor>, 3>;
    const auto actors_in = [&](const sheaf::World& world) {
        converge(match);
        REQUIRE(world.actors<sheaf::PlayerController>().size() == 1);
        REQUIRE(world.actors<sheaf::PlayerState>().size() == 1);
        REQUIRE(world.actors<sheaf::Pawn>().size() == 2);
        auto* controller = world.find_actor<sheaf::PlayerController>();
        REQUIRE(controller->pawn()->has_player());
        CHECK(controller->pawn()->player_state() == controller->player_state());
        return Trio{Ref<sheaf::Actor>(controller), Ref<sheaf::Actor>(controller->player_state()),
                    Ref<sheaf::Actor>(controller->pawn())};
    };
    // The pet is older than the pawn that is played.
    auto& first = *match.world().find_actor<sheaf::PlayerController>();
    const Hero& pet = match.world().spawn<Hero>(&first);
    match.world().find_actor<sheaf::GameMode>()->restart_player(first)->location = sheaf::Vec3(50);
    const std::array before{actors_in(match.world()), actors_in(ada.world())};

    travel(match, "town");
    converge(match);
    const std::array after{actors_in(match.world()), actors_in(ada.world())};
    for (std::size_t side = 0; side < 2; ++side) {
        for (std::size_t kind = 0; kind < 3; ++kind)
            CHECK((before.at(side).at(kind).get() == after.at(side).at(kind).get()) == ((surviving >> kind & 1U) != 0));
        CHECK(after.at(side)[2]->location.get().x == 5);
    }
    CHECK(after[1][2]->is_locally_owned());
    CHECK(ada.connection().view_target() == after[0][2].get());
    CHECK(pet.owning_connection() == &ada.connection());

    ada.leave();
    match.settle();
    for (const Ref<sheaf::Actor>& each : after[0]) CHECK_FALSE(each);
}

TEST_CASE("a player keeps the pawn that they play now, and not the one of an earlier travel") {
    const auto set_up = [](sheaf::Actor& mode) { static_cast<sheaf::GameMode&>(mode).pawn_class.set<Hero>(); };
    sheaf::testing::MatchOptions chosen = journey();
    chosen.levels = {{.name = "town", .actors = {{"mode", "GameMode", set_up}}}};
    Match match(chosen);
    match.join("ada");
    const auto controller = [&] { return match.world().find_actor<sheaf::PlayerController>(); };
    travel(match, "town");

    sheaf::Pawn& retired = *controller()->pawn();
    Hero& heir = match.world().spawn<Hero>();
    controller()->possess(heir);
    retired.set_owner(controller());
    travel(match, "town");
    CHECK(controller()->pawn() == &heir);
}

TEST_CASE("a level does not place a survivor again after a reload") {
    const auto describe = [](sheaf::ModuleBuilder& /*module*/) {};
    sheaf::testing::MatchOptions chosen = journey();
    chosen.modules.push_back({"patch", describe});
    chosen.level = "inn";
    Stage stage(chosen);
    Match& match = stage.match;
    placed<Traveller>(match.world(), "Bard").x = 9;
    travel(match, "road");
    REQUIRE(match.reload({"patch", describe}));
    travel(match, "inn");
    converge(match);
    REQUIRE(match.world().actors<Traveller>().size() == 1);
    REQUIRE(stage.ada.world().actors<Traveller>().size() == 1);
    CHECK(stage.ada.world().find_actor<Traveller>()->x == 9);
}

}  // namespace survivors
