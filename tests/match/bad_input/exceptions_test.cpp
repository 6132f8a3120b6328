#include "frail_game.hpp"

namespace exceptions {

using namespace frail;

struct Outcome {
    Lines server;
    Lines client;
    Lines log;
    std::uint64_t exceptions = 0;
};

/// Plays a player's and a Vase's whole lives, with one callback throwing on both sides.
Outcome play(const std::string& throwing) {
    Shop shop;
    MatchClient& ada = shop.match.begin_join("ada");
    shop.script().throwing = script_of(ada.engine()).throwing = {throwing};
    shop.step(8);
    Vase& vase = shop.match.world().spawn<Vase>();
    shop.step(2);
    vase.width = 1;
    vase.flowers.assign({1, 2});
    vase.set_owning_connection(&ada.connection());
    for (int i = 0; i < 2; ++i) {
        CHECK(vase.call<&Vase::ring>() == CallResult::queued);
        ada.find(vase)->call<&Vase::push>();
    }
    shop.step(3);
    CHECK(shop.match.differences() == Lines{});
    vase.destroy();
    shop.step(2);
    ada.leave();
    shop.step(2);
    CHECK(shop.match.server().state() == sheaf::ServerState::running);

    Outcome outcome{shop.script().ran, script_of(ada.engine()).ran, shop.match.log(),
                    shop.match.engine().exception_count() + ada.engine().exception_count()};
    outcome.log.insert(outcome.log.end(), ada.log().begin(), ada.log().end());
    CHECK(shop.thrown.empty() == (outcome.exceptions == 0));
    return outcome;
}

TEST_CASE("A callback that throws is logged and counted, and all else runs as if it had returned") {
    const Outcome usual = play("nothing");
    REQUIRE(usual.exceptions == 0);
    std::set<std::string> callbacks(usual.server.begin(), usual.server.end());
    callbacks.insert(usual.client.begin(), usual.client.end());
    // These give an answer.
    for (const char* name : {"on_login_request", "may_push", "is_relevant_to"}) REQUIRE(callbacks.erase(name) == 1);
    REQUIRE(callbacks.size() == 25);

    for (const std::string& name : callbacks) {
        INFO(name);
        const Outcome outcome = play(name);
        CHECK(outcome.server == usual.server);
        CHECK(outcome.client == usual.client);
        const auto runs = std::ranges::count(usual.server, name) + std::ranges::count(usual.client, name);
        CHECK(outcome.exceptions == static_cast<std::uint64_t>(runs));
        const std::size_t lines = count_lines(outcome.log, " threw: " + name + " broke");
        CHECK(lines > 0);
        CHECK(count_lines(outcome.log, "error: game/empty/") == lines);
    }
}

TEST_CASE_METHOD(Shop, "A callback that should give an answer, and throws, has said no") {
    const MatchClient& ada = match.join("ada");
    const Vase& vase = match.world().spawn<Vase>();
    step(2);
    SECTION("a login hook") {
        script().throwing = {"on_login_request"};
        const MatchClient& bob = match.begin_join("bob");
        step(8);
        CHECK(bob.reason() == "refused: the game failed while it checked the login");
    }
    SECTION("a validator") {
        script().throwing = {"may_push"};
        ada.find(vase)->call<&Vase::push>();
        step(2);
        CHECK(std::ranges::count(script().ran, "push") == 0);
        CHECK(ada.connection().stats().refused_calls == 1);
    }
    SECTION("a relevance filter") {
        script().throwing = {"is_relevant_to"};
        step(2);
        CHECK(ada.find(vase) == nullptr);
    }
    CHECK(ada.is_connected());
    CHECK_FALSE(thrown.empty());
}

TEST_CASE_METHOD(Shop, "A tick that always throws takes few lines of the log") {
    const Vase& first = match.world().spawn<Vase>();
    for (int i = 1; i < 20; ++i) match.world().spawn<Vase>();
    script().throwing = {"on_tick"};
    step(100);
    CHECK(match.engine().exception_count() == 2000);
    CHECK(match.has_logged("error: " + first.path() + ": on_tick threw: on_tick broke"));
    CHECK(match.has_logged("(1000 times so far in this class)"));
    CHECK(count_lines(match.log(), "on_tick") == 8);
}

TEST_CASE_METHOD(Shop, "A signal's later subscribers run after one has thrown") {
    Vase& vase = match.world().spawn<Vase>();
    int runs = 0;
    vase.cracked.subscribe(vase, [] { throw std::runtime_error("first"); });
    const sheaf::ScopedSubscription unowned = vase.cracked.subscribe([] { throw std::runtime_error("second"); });
    vase.cracked.subscribe(vase, [&] { ++runs; });
    CHECK_THROWS_WITH(vase.cracked.emit(), "second");
    CHECK(runs == 1);
    CHECK_THROWS_WITH(match.step(), vase.path() + ": a signal handler threw: first");
}

TEST_CASE_METHOD(Shop, "A test's own failure comes out of the step as itself") {
    struct Failure {};  // As Catch2's, it is no std::exception.
    const MatchClient& ada = match.join("ada");
    const sheaf::Object& side = GENERATE(true, false) ? match.world() : ada.world();
    side.set_timer(0s, [] { throw Failure(); });  // NOLINT(hicpp-exception-baseclass)
    CHECK_THROWS_AS(match.settle(), Failure);
    match.settle();
    CHECK(ada.is_connected());
}

TEST_CASE("An exception after a test's last step still fails it") {
    const auto test = [] {
        const Shop shop;
        shop.script().throwing = {"on_begin_play"};
        shop.match.world().spawn<Vase>();
    };
    CHECK_THROWS_WITH(test(), ContainsSubstring("on_begin_play threw"));
}

TEST_CASE_METHOD(Shop, "A client that inits a collection again has only the new init's timers") {
    const MatchClient& ada = match.join("ada");
    const Vase& vase = match.world().spawn<Vase>();
    step(2);
    const auto timers_in_a_step = [&] {
        script_of(ada.engine()).ran.clear();
        step();
        return std::ranges::count(script_of(ada.engine()).ran, "rule's timer");
    };
    CHECK(timers_in_a_step() == 1);
    ada.find(vase)->rules->collection().uninit();
    CHECK(timers_in_a_step() == 0);
    ada.find(vase)->rules->collection().init();
    CHECK(timers_in_a_step() == 1);
}

}  // namespace exceptions
