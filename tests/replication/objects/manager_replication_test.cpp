#include "stage.hpp"

namespace manager_replication {

using namespace sample;

TEST_CASE("A subsystem lands under its Manager component, which begins first, through loss and for a late joiner") {
    sheaf::testing::MatchOptions lossy = options();
    lossy.link = bad_link();
    lossy.seed = GENERATE(1, 2, 3, 4, 5);
    Stage stage(lossy);
    auto& referee = stage.thing.add_component<Referee>();
    referee.subsystem<Score>()->total = 40;
    stage.match.step(2);
    const MatchClient& late = stage.match.join("late");
    converge(stage.match);

    for (const MatchClient* client : {&std::as_const(stage.ada), &late}) {
        const Referee& copy = copy_of(*client, referee);
        const Score& score = copy_of(*client, *referee.subsystem<Score>());
        CHECK(copy.subsystem<Score>() == &score);
        CHECK(score.outer() == &copy);
        CHECK(score.path() == referee.subsystem<Score>()->path());
        CHECK_FALSE(score.has_authority());
        CHECK(copy.subsystem<Audit>() == nullptr);

        Lines journal = take_journal(*client);
        std::erase(journal, "begin at x 0");
        CHECK(journal == Lines{"gained Referee", "gained Score", "referee begins", "init Score at 40", "init Hud",
                               "total 0 to 40"});
    }
}

TEST_CASE("Two Managers of one class on one actor each get their own subsystem") {
    Stage stage;
    auto& court = stage.match.world().spawn<Court>();
    court.left->subsystem<Score>()->total = 1;
    court.right->subsystem<Score>()->total = 2;
    court.aside->subsystem<Score>()->total = 3;
    converge(stage.match);

    const Court& copy = copy_of(stage.ada, court);
    CHECK(copy.components<Referee>().size() == 2);
    CHECK(copy.left->subsystem<Score>()->total == 1);
    CHECK(copy.right->subsystem<Score>()->total == 2);
    SECTION("and an unreplicated Manager's stay local") {
        CHECK(copy.aside->subsystem<Score>()->total == 0);
        CHECK_FALSE(copy.aside->subsystem<Score>()->is_replicated());
        CHECK_FALSE(court.aside->subsystem<Score>()->net_guid());
    }
}

TEST_CASE("A placed Manager is static, and its subsystem is dynamic") {
    Stage stage(in_the_yard());
    const auto& judge = placed<Umpire>(stage.match.world(), "Judge");
    const auto& copy = placed<Umpire>(stage.ada.world(), "Judge");
    CHECK(judge.net_guid().is_static());
    CHECK_FALSE(judge.subsystem<Score>()->net_guid().is_static());
    CHECK(copy.subsystem<Score>()->net_guid() == judge.subsystem<Score>()->net_guid());
    CHECK(copy.subsystems<Rule>().size() == 2);
}

TEST_CASE("A client neither creates nor removes a replicated subsystem") {
    Stage stage;
    auto& umpire = stage.match.world().spawn<Umpire>();
    stage.calm();
    Umpire& copy = copy_of(stage.ada, umpire);
    CHECK_FALSE(copy.remove_subsystem<Score>());
    CHECK_THROWS_WITH(copy.destroy(), ContainsSubstring("only the authority"));

    umpire.remove_subsystem<Score>();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"uninit Score"});
    CHECK(copy.add_subsystem<Score>() == nullptr);

    umpire.add_subsystem<Score>()->total = 5;
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"init Score at 5", "total 0 to 5"});
}

TEST_CASE("A subsystem that is replaced within one tick is never held twice, and first gets its calls") {
    Stage stage;
    auto& umpire = stage.match.world().spawn<Umpire>();
    stage.calm();
    umpire.subsystem<Score>()->call<&Score::cheer>();
    umpire.remove_subsystem<Score>();
    umpire.add_subsystem<Score>();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"cheer", "uninit Score", "init Score at 0"});
    CHECK(copy_of(stage.ada, umpire).subsystems<Score>().size() == 1);
}

TEST_CASE("A subsystem that arrives before init is held until then, and again after uninit") {
    Stage stage;
    auto& referee = stage.thing.add_component<ManualReferee>();
    referee.collection().init();
    referee.subsystem<Score>()->total = 9;
    stage.calm();
    ManualReferee& copy = copy_of(stage.ada, referee);
    CHECK(copy.subsystem<Score>() == nullptr);

    for (int round = 0; round < 2; ++round) {
        copy.collection().init();
        copy.collection().uninit();
        CHECK(take_journal(stage.ada) == Lines{"init Score at 9", "init Hud", "uninit Hud", "uninit Score"});
    }
    converge(stage.match);
}

TEST_CASE("A destroyed Manager's subsystems are uninitialised in reverse on clients") {
    Stage stage;
    auto& referee = stage.thing.add_component<Referee>();
    stage.calm();
    referee.destroy();
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"uninit Hud", "uninit Score", "lost Score", "lost Referee"});
}

class Tally : public sheaf::WorldSubsystem {
    SHEAF_CLASS(Tally, sheaf::WorldSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::points>("points"); }
    void on_init() override { note(*this, (has_authority() ? "own tally " : "their tally ") + std::to_string(points)); }

public:
    Replicated<int> points = 0;
};

class Career : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Career, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::wins>("wins");
        type.property<&Self::favourite>("favourite");
    }

public:
    Replicated<int> wins = 0;
    Replicated<Ref<Thing>> favourite;
};

SHEAF_MODULE(lifetimes, module) {
    module.add<Tally, Career>();
}

TEST_CASE("A world subsystem reaches a late joiner once, with its role and values in place at init") {
    Match match({.modules = {game_module(), lifetimes_module()}, .link = bad_link()});
    match.world().subsystem<Tally>()->points = 12;
    match.step(5);
    const MatchClient& late = match.join("late");
    converge(match);
    CHECK(take_journal(late) == Lines{"their tally 12"});
    CHECK(late.world().subsystems<Tally>().size() == 1);
    CHECK(late.world().actors().empty());
}

TEST_CASE("Travel replaces world subsystems and keeps game-instance ones, and old packets touch nothing") {
    Stage stage({.modules = {game_module(), lifetimes_module()}, .levels = {yard()}});
    Match& match = stage.match;
    const Ref<Career> career = stage.ada.game().subsystem<Career>();
    match.game().subsystem<Career>()->wins = 3;
    match.game().subsystem<Career>()->favourite = Ref(placed<Thing>(match.world(), "Door"));
    match.world().subsystem<Tally>()->points = 5;
    placed<Thing>(match.world(), "Door").x = 99;
    placed<Thing>(match.world(), "Gate").destroy();
    stage.ada.to_client().hold();
    match.step(2);
    const std::size_t old_packets = stage.ada.to_client().held().size();
    stage.ada.to_client().hold(false);

    match.game().travel(yard());
    converge(match);
    REQUIRE(old_packets > 0);
    stage.ada.to_client().release_all();
    converge(match);

    CHECK(career->wins == 3);
    CHECK(career->favourite.state() == sheaf::RefState::gone);
    CHECK(stage.ada.world().subsystem<Tally>()->points == 0);
    CHECK(placed<Thing>(stage.ada.world(), "Door").x == 7);
    CHECK(stage.ada.world().level().find_placed("Gate") != nullptr);
    CHECK(count_lines(take_journal(stage.ada), {"destroyed"}) == 0);
    CHECK(count_lines(stage.ada.trace(), {R"("close":"travel")"}) > 0);
}

}  // namespace manager_replication
