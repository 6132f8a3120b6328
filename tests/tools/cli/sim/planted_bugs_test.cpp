// Each module here adds one mistake to the gameplay of a sample, and the simulator must find it.

#include "module.hpp"
#include "player/arena_controller.hpp"
#include "player/arena_pawn.hpp"
#include "rpg.hpp"
#include "trade.hpp"

#include <sheaf/testing.hpp>

#include <catch.hpp>

#include <algorithm>

namespace planted_bugs {

using sheaf::testing::SimulationFailure;
using sheaf::testing::SimulationOptions;
using Kind = SimulationFailure::Kind;

template <class... Classes>
sheaf::ModuleDefinition module_of() {
    return {"planted", [](sheaf::ModuleBuilder& module) { module.add<Classes...>(); }};
}

/// Finds and shrinks a failure, and checks that its steps alone fail in the same way.
SimulationFailure find_bug(SimulationOptions options, Kind kind, std::size_t most_steps) {
    // No limit of real time may decide a test.
    options.shrink_limit = 1h;
    options.hang_limit = 1min;
    const sheaf::testing::SimulationResult result = sheaf::testing::simulate(options);
    INFO(result.report);
    REQUIRE(result.failures.size() == 1);
    const SimulationFailure& failure = result.failures.front();
    CHECK(failure.kind == kind);
    CHECK(failure.steps.size() <= most_steps);
    if (kind == Kind::growth) return failure;

    options.first_seed = failure.seed;
    const sheaf::testing::SimulationResult again = sheaf::testing::replay(options, failure.steps);
    REQUIRE(again.failures.size() == 1);
    CHECK(again.failures.front().message == failure.message);
    return failure;
}

bool has_step(const SimulationFailure& failure, std::string_view words) {
    return std::ranges::any_of(failure.steps,
                               [&](const std::string& each) { return each.find(words) != std::string::npos; });
}

/// Lets a hero pass gold to another, and forgets that an amount can be negative.
class GiftSubsystem : public RealmSubsystem {
    SHEAF_CLASS(GiftSubsystem, RealmSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().server_request<&Self::give>("give").open_to_all();
    }

    sheaf::Result<void> give(const sheaf::Ref<Hero>& receiver, int amount) const {
        Hero& giver = hero_of(*caller());
        if (!receiver || receiver == &giver || !giver.is_near(*receiver)) return sheaf::Error{"nobody is near"};
        if (amount > giver.gold) return sheaf::Error{"that is more than you have"};
        receiver->earn(amount);
        giver.gold = static_cast<int>(std::min<std::int64_t>(std::int64_t{giver.gold} - amount, max_gold));
        return {};
    }
};

TEST_CASE("An unchecked argument in the RPG is found and shrunk") {
    const SimulationFailure failure =
        find_bug({.modules = {rpg_module(), module_of<GiftSubsystem>()}}, Kind::invariant, 5);
    CHECK_THAT(failure.message, ContainsSubstring("the invariant \"lawful gold\" of Hero is broken"));
    CHECK(has_step(failure, "calls give(<"));
    CHECK(has_step(failure, ">, -"));
}

/// Tells everybody what was last gained, though only its party can see into a hero's bag.
class CrierSubsystem : public RealmSubsystem {
    SHEAF_CLASS(CrierSubsystem, RealmSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::last_gain_>("last_gain").on_rep<&Self::cry>();
    }

    void on_init() override {
        if (!has_authority()) return;
        world()->actor_began_play.subscribe(*this, [this](sheaf::Actor& actor) {
            if (const auto* hero = sheaf::cast<Hero>(&actor)) watch(*hero->bag);
        });
    }
    void watch(const Bag& bag) {
        bag.inner_added().subscribe(*this, [this](sheaf::Object& item) { last_gain_ = sheaf::cast<Item>(&item); });
    }
    void cry() {
        const sheaf::RefState state = last_gain_.state();
        if (state != sheaf::RefState::null && state != sheaf::RefState::gone) log().info(last_gain_->kind->title);
    }

    sheaf::Replicated<sheaf::Ref<Item>> last_gain_;
};

TEST_CASE("A null pending reference in the RPG is found and shrunk") {
    const SimulationFailure failure =
        find_bug({.modules = {rpg_module(), module_of<CrierSubsystem>()}}, Kind::exception, 4);
    CHECK_THAT(failure.message, ContainsSubstring("'s client, ") && ContainsSubstring("CrierSubsystem") &&
                                    ContainsSubstring("its target has not arrived"));
}

/// The arena's pawn without the condition on its inventory.
class OpenPawn : public arena::ArenaPawn {
    SHEAF_CLASS(OpenPawn, arena::ArenaPawn);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.property<&Self::inventory>("inventory").visibility(sheaf::Visibility::everyone);
    }
};

class OpenPawnRule : public sheaf::WorldSubsystem {
    SHEAF_CLASS(OpenPawnRule, sheaf::WorldSubsystem);
    void on_init() override {
        if (auto* mode = world()->find_actor<sheaf::GameMode>()) mode->pawn_class.set<OpenPawn>();
    }
};

TEST_CASE("A secret without a condition in the arena is found and shrunk") {
    const SimulationFailure failure =
        find_bug({.modules = {arena_module(), module_of<OpenPawn, OpenPawnRule>()}, .secrets = {"ArenaPawn.inventory"}},
                 Kind::secret, 4);
    CHECK_THAT(failure.message, ContainsSubstring("the secret OpenPawn.inventory has arrived"));
}

/// Points the camera at a new pawn. The call is on the controller, and a tick behind the pawn, so it trusts that the
/// pawn has arrived.
class CameraRig : public sheaf::ControllerComponent {
    SHEAF_CLASS(CameraRig, sheaf::ControllerComponent);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().client_rpc<&Self::follow>("follow").reliable();
    }

    void on_pawn_changed() override {
        if (!has_authority() || controller()->pawn() == nullptr) return;
        set_timer(50ms, [this] { call<&Self::follow>(controller()->pawn()); });
    }
    void follow(const sheaf::Ref<sheaf::Pawn>& pawn) {
        if (pawn.state() != sheaf::RefState::null && pawn.state() != sheaf::RefState::gone) focus_ = pawn->location;
    }

    sheaf::Vec3 focus_{0};
};

class CameraRule : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(CameraRule, sheaf::GameInstanceSubsystem);
    void on_init() override {
        rigs_ = require<sheaf::ComponentManager>()->request_component<arena::ArenaController, CameraRig>();
    }

    sheaf::RequestHandle rigs_;
};

TEST_CASE("A call that assumes an order between actors in the arena is found and shrunk") {
    const SimulationFailure failure =
        find_bug({.modules = {arena_module(), module_of<CameraRig, CameraRule>()}}, Kind::exception, 8);
    CHECK_THAT(failure.message, ContainsSubstring("follow threw"));
    // On a perfect link the order holds.
    CHECK((has_step(failure, "over a link") || has_step(failure, "misses")));
}

class Banner : public sheaf::Actor {
    SHEAF_CLASS(Banner, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().relevance(sheaf::Relevance::owner_only());
    }
};

/// Gives each player a banner, in the belief that an actor ends with its owner.
class BannerRule : public sheaf::WorldSubsystem {
    SHEAF_CLASS(BannerRule, sheaf::WorldSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.server_only(); }

    void on_init() override {
        world()->actor_began_play.subscribe(*this, [this](sheaf::Actor& actor) {
            if (actor.is_a<arena::ArenaController>()) world()->spawn<Banner>(&actor);
        });
    }
};

TEST_CASE("A leak at logout in the arena is found and shrunk") {
    const SimulationFailure failure = find_bug(
        {.modules = {arena_module(), module_of<Banner, BannerRule>()}, .first_seed = 4, .ticks = 120}, Kind::growth, 3);
    CHECK_THAT(failure.message, ContainsSubstring("the number of Banner objects on the server only grows"));
    CHECK(has_step(failure, " leaves"));
}

}  // namespace planted_bugs
