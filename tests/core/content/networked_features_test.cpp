#include "content_rig.hpp"

#include <sheaf/testing/match.hpp>

namespace networked_features {
using namespace content_rig;
using sheaf::testing::Match;
using sheaf::testing::MatchClient;

struct Town {
    explicit Town(const LinkSpec& link = {})
        : match({.modules = {town_module()},
                 .content_dirs = {folder.path()},
                 .level = "square",
                 .link = link,
                 .trace = false}) {}

    FeatureManager& features() const { return *match.game().subsystem<FeatureManager>(); }
    /// Fails unless every client then holds exactly the server's state and features.
    void settle() {
        match.settle();
        REQUIRE(match.differences() == Lines{});
        for (const MatchClient* client : match.clients()) {
            if (!client->is_connected()) continue;
            REQUIRE(client->game().subsystem<FeatureManager>()->active_features() == features().active_features());
        }
    }

    Folder folder;
    Match match;
};

LinkSpec lossy_link() {
    return {.loss = 0.2, .delay = 50ms, .jitter = 40ms};
}

Inn& inn_of(const Engine& engine) {
    return *engine.game()->current_world()->find_actor<Inn>();
}

TEST_CASE("two features share one component through a hundred rounds with joins between") {
    const std::string component = GENERATE("Flag", "Lamp");
    Town town(lossy_link());
    town.folder.feature("first", add_component("House", component));
    town.folder.feature("second", add_component("Inn", component));
    const MatchClient* guest = &town.match.join("guest");
    std::vector<const Engine*> sides{&town.match.engine(), &town.match.join("ada").engine(), &guest->engine()};
    const auto expect_instances = [&](std::ptrdiff_t count) {
        town.settle();
        for (const Engine* side : sides) {
            const Journal& seen = journal(*side);
            REQUIRE(std::ssize(inn_of(*side).components()) == count);
            REQUIRE(seen.count("lamp begins") - seen.count("lamp ends") == count);
            REQUIRE(seen.count("lamp registers") - seen.count("lamp unregisters") == count);
        }
    };

    for (int round = 0; round < 100; ++round) {
        const auto join_at = [&](int point) {
            if (round % 21 != point) return;
            guest->leave();
            guest = &town.match.join("guest" + std::to_string(round));
            sides.back() = &guest->engine();
        };
        join_at(0);
        town.features().activate("first").value();
        town.features().activate("second").value();
        join_at(7);
        expect_instances(1);
        town.features().deactivate(round % 2 == 0 ? "first" : "second").value();
        join_at(14);
        expect_instances(1);
        town.features().deactivate(round % 2 == 0 ? "second" : "first").value();
        expect_instances(0);
    }
    CHECK(journal(*sides[0]).count("lamp begins") == 100);
    CHECK(journal(*sides[1]).count("lamp begins") == 100);
}

TEST_CASE("a feature's replicated Manager brings its subsystems to clients, late joiners and the next level") {
    Town town(GENERATE(LinkSpec{}, lossy_link()));
    town.folder.feature("trade", add_component("House", "Council") +
                                     "[[action]]\nclass = 'AddSubsystem'\nmanager = 'Council'\nsubsystem = 'Customs'");
    town.match.join("early");
    town.features().activate("trade").value();
    const auto expect_gold = [&](int gold) {
        inn_of(town.match.engine()).component<Council>()->subsystem<Treasury>()->gold = gold;
        town.settle();
        for (const MatchClient* client : town.match.clients()) {
            const std::vector<Council*> councils = inn_of(client->engine()).components<Council>();
            REQUIRE(councils.size() == 1);
            REQUIRE(councils[0]->subsystems().size() == 2);
            CHECK_FALSE(councils[0]->subsystem<Customs>()->has_authority());
            CHECK(councils[0]->subsystem<Treasury>()->gold.get() == gold);
        }
    };
    expect_gold(5);
    town.match.join("late");
    expect_gold(5);
    town.match.game().travel("square").value();
    town.match.step();
    expect_gold(9);

    town.features().deactivate("trade").value();
    town.settle();
    for (const MatchClient* client : town.match.clients()) {
        CHECK(inn_of(client->engine()).components().empty());
        CHECK(journal(client->engine()).count("Customs opens") == 2);
        CHECK(journal(client->engine()).count("Customs closes") == 2);
        CHECK_FALSE(client->has_logged("warning"));
    }
}

TEST_CASE("each client loads a feature's module from its own folders", "[modules]") {
    Town town(GENERATE(LinkSpec{}, lossy_link()));
    town.folder.feature("rowing", "module = 'boats'\n" + add_component("House", "Paddle"));
    const MatchClient& early = town.match.join("early");
    town.features().activate("rowing").value();
    const MatchClient& late = town.match.join("late");
    town.settle();
    CHECK(inn_of(early.engine()).components().size() == 1);
    CHECK(inn_of(late.engine()).components().size() == 1);

    town.features().deactivate("rowing").value();
    CHECK(town.match.join("while_loaded").is_connected());
    town.settle();
    town.features().unload("rowing").value();
    CHECK(town.match.join("after_unload").is_connected());
    town.settle();
    town.features().activate("rowing").value();
    town.settle();
    for (const MatchClient* client : town.match.clients()) CHECK(inn_of(client->engine()).components().size() == 1);
}

TEST_CASE("a client that lacks a feature is disconnected with its name") {
    Town town;
    town.folder.feature("dragons", add_component("House", "Flag"));
    const sheaf::testing::JoinOptions without{
        .configure_client = [](ClientOptions& options) { options.content_dirs.clear(); }};
    const MatchClient& equipped = town.match.join("equipped");
    const MatchClient& early = town.match.join("early", without);
    REQUIRE(early.is_connected());

    town.features().activate("dragons").value();
    REQUIRE(town.match.step_until([&] { return !early.is_connected(); }));
    CHECK_THAT(early.reason(), ContainsSubstring("no feature named \"dragons\""));
    CHECK_THAT(town.match.join("late", without).reason(), ContainsSubstring("no feature named \"dragons\""));
    CHECK(equipped.is_connected());
}

TEST_CASE("the modular actors' events reach their player's client and no other") {
    Town town(GENERATE(LinkSpec{}, lossy_link()));
    town.features().activate("watching").value();
    const MatchClient& ada = town.match.join("ada");
    const MatchClient& bob = town.match.join("bob");
    const auto events_of = [&](const MatchClient& client) {
        town.settle();
        Lines events = journal(client.engine()).take();
        std::erase(events, "house begins with 0");
        std::ranges::sort(events);
        return events;
    };
    CHECK(events_of(ada) == Lines{"controlled", "has pawn", "player received", "restarted"});
    CHECK(events_of(bob) == Lines{"controlled", "has pawn", "player received", "restarted"});

    TownMode& mode = *town.match.world().find_actor<TownMode>();
    PlayerController& controller = *mode.controller_of(ada.connection());
    Pawn& pawn = *controller.pawn();
    CHECK(ada.find(controller)->component<ControllerWatch>()->ticked.count() > 0);
    CHECK(controller.component<ControllerWatch>()->ticked.count() == 0);
    CHECK(bob.find(controller) == nullptr);
    CHECK(bob.find(pawn)->controller() == nullptr);
    CHECK(bob.find(pawn)->player_state()->player_name == "ada");
    CHECK(bob.world().find_actor<GameState>()->player_states().size() == 2);

    controller.possess(pawn);
    CHECK(events_of(ada) == Lines{"restarted"});
    controller.unpossess();
    CHECK(events_of(ada) == Lines{"has no pawn", "uncontrolled"});
    mode.restart_player(controller);
    CHECK(events_of(ada) == Lines{"controlled", "has pawn", "restarted"});
    controller.pawn()->destroy();
    CHECK(events_of(ada) == Lines{"has no pawn"});
    CHECK(events_of(bob).empty());

    CHECK_THAT(town.match.join("bandit").reason(), ContainsSubstring("no bandits"));
    ada.leave();
    town.settle();
    CHECK(bob.world().find_actor<GameState>()->player_states().size() == 1);
}

}  // namespace networked_features
