#include "keep.hpp"

#include <optional>

// What the old build leaves behind, or a client still has, must not meet the new one.
namespace old_code_test {

using namespace keep;

/// It gives its timers and subscriptions to objects that outlive it.
class Careless : public sheaf::Actor {
    SHEAF_CLASS(Careless, sheaf::Actor);

    void on_begin_play() override {
        sheaf::GameInstance& game = *game_instance();
        for (const sheaf::Object* owner :
             std::initializer_list<const sheaf::Object*>{&engine(), &game, game.find_connection("ada")}) {
            owner->set_repeating_timer(0s, [] { journal()["careless"].push_back(1); });
            game.logged_in.subscribe(*owner, [](sheaf::Connection& /*player*/) { journal()["greeted"].push_back(1); });
        }
    }
};

/// It does too, and ends them with itself.
class Careful : public sheaf::Actor {
    SHEAF_CLASS(Careful, sheaf::Actor);

    void on_begin_play() override {
        timer_ = sheaf::ScopedSubscription(engine().set_repeating_timer(0s, [] {}));
    }

    sheaf::ScopedSubscription timer_;
};

TEST_CASE("a reload cancels what the game gave to the engine, the game instance or a player, but not the host's") {
    Keep match({.modules = {{"habits", [](sheaf::ModuleBuilder& module) { module.add<Careless, Careful>(); }}}});
    match.join("ada");
    const sheaf::Subscription hosts = match.game().set_repeating_timer(0s, [] {});
    match.world().spawn<Careful>();
    match.upgrade();
    CHECK_FALSE(match.has_logged("the reload cancels"));

    match.world().spawn<Careless>();
    match.upgrade();
    match.step();
    CHECK(journal()["careless"].size() == 3);
    match.join("bob");
    CHECK(journal()["greeted"].size() == 3);
    CHECK(match.has_logged("the timers and subscriptions that the old code gave to " + match.game().path() + ";"));
    CHECK(hosts.is_active());
}

namespace first {

class Bell : public Mail {
    SHEAF_CLASS(Bell, Mail);
};

}  // namespace first

namespace second {

class Bell : public Mail {
    SHEAF_CLASS(Bell, Mail);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.multicast_rpc<&Self::shout>("shout").reliable(); }
};

}  // namespace second

template <class Bell>
sheaf::ModuleDefinition bells(std::uint64_t build) {
    sheaf::ModuleDefinition definition{"bells", [](sheaf::ModuleBuilder& module) { module.add<Bell>(); }};
    definition.build = build;
    return definition;
}

/// A match whose code unloads a module and loads it rebuilt, as it does with a feature's.
struct Belfry : Keep {
    Belfry() : Keep({.modules = {bells<first::Bell>(1)}}) { converge(); }

    void load_rebuilt() const {
        engine().unload_module("bells");
        engine().load_module(bells<second::Bell>(2));
    }

    static void supply_rebuilt(sheaf::ClientOptions& options) {
        options.find_rebuilt_module = [](std::string_view /*name*/) { return bells<second::Bell>(2); };
    }

    const MatchClient& ada = join("ada", {.configure_client = supply_rebuilt});
};

TEST_CASE("a client stays if the game uses a rebuilt module in the tick that loads it") {
    Belfry match;
    SECTION("a call on a changed class") {
        match.load_rebuilt();
        match.world().spawn<second::Bell>().call<&Mail::shout>(1);
    }
    SECTION("a feature that is activated") {
        match.folder.write("features/ring.toml", "format = 1\nmodule = \"bells\"\n");
        match.load_rebuilt();
        REQUIRE(match.game().subsystem<sheaf::FeatureManager>()->activate("ring"));
        mail_of(match.world()).call<&Mail::shout>(1);
    }
    match.converge();
    CHECK(match.ada.is_connected());
    CHECK(match.ada.has_logged("reloaded the module bells"));
    CHECK(match.has_logged("ada may miss reliable calls"));
}

TEST_CASE("no call is lost if the game uses a rebuilt module from the next tick on") {
    Belfry match;
    match.load_rebuilt();
    mail_of(match.world()).call<&Mail::shout>(1);
    match.step();
    match.world().spawn<second::Bell>().call<&Mail::shout>(2);
    match.converge();
    CHECK(journal()["shout to ada"] == Numbers{1, 2});
    CHECK_FALSE(match.has_logged("may miss reliable calls"));
}

TEST_CASE("a request that has run is not reported as refused if its answer is left behind") {
    Belfry match;
    std::optional<Result<int>> answer;
    mail_of(match.ada.world()).request<&Mail::ask>(5).then(match.ada.engine(), [&](const Result<int>& given) {
        answer = given;
    });
    match.step();
    match.load_rebuilt();
    match.world().spawn<second::Bell>();
    match.converge();
    CHECK(journal()["asked by ada"] == Numbers{5});
    CHECK(answer.value().error() == "the server reloaded its code before the answer came");
}

}  // namespace old_code_test
