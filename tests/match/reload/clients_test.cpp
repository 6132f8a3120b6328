#include "keep.hpp"

#include <numeric>

namespace clients_test {

using namespace keep;

Numbers count_to(int count) {
    Numbers numbers(count);
    std::iota(numbers.begin(), numbers.end(), 1);
    return numbers;
}

/// Makes one call of each kind in each step.
struct Chatter {
    void run(int steps) {
        for (; steps > 0; --steps) {
            const int number = ++sent;
            Mail& mail = mail_of(match.world());
            REQUIRE(mail.call_on<&Mail::down>(client.connection(), number) == sheaf::CallResult::queued);
            REQUIRE(mail.call<&Mail::shout>(number) == sheaf::CallResult::queued);
            Mail& copy = mail_of(client.world());
            REQUIRE(copy.call<&Mail::up>(number) == sheaf::CallResult::queued);
            copy.request<&Mail::ask>(number).then(client.engine(), [this, number](const Result<int>& answer) {
                answered.push_back(number);
                if (answer) granted.push_back(-*answer);
                if (!answer) CHECK(answer.error() == "the request was refused: the server has reloaded its code");
            });
            match.step();
        }
    }

    void check() {
        match.converge();
        for (const char* event : {"down to ", "shout to ", "up from "}) {
            INFO(event);
            CHECK(journal()[event + client.name()] == count_to(sent));
        }
        std::ranges::sort(answered);
        CHECK(answered == count_to(sent));
        CHECK(granted == journal()["asked by " + client.name()]);
        CHECK(client.client().stats().refused_calls == 0);
    }

    Keep& match;
    const MatchClient& client;
    int sent = 0;
    Numbers answered{};
    Numbers granted{};
};

TEST_CASE("reliable calls run once and in order through reloads, and each request gets its true answer") {
    const int seed = GENERATE(range(0, 24));
    CAPTURE(seed);
    Keep match({.link = bad_link, .seed = static_cast<std::uint64_t>(seed), .trace = false});
    Chatter chatter{match, match.join("ada")};
    match.converge();
    chatter.run(8);
    match.upgrade();
    // The client may not have heard of one reload by the next, and it then gets the newest build for both.
    chatter.run(seed);
    match.upgrade();
    chatter.run(12);
    chatter.check();
    CHECK(!chatter.granted.empty());
}

TEST_CASE("a client may skip a build") {
    Keep match({.link = bad_link});
    const MatchClient& ada = match.join("ada");
    match.placed("chest").gold = 3;
    match.converge();
    mail_of(ada.world()).call<&Mail::up>(1);
    match.upgrade();
    match.upgrade(GENERATE(first_build(), second_build()));
    match.converge();
    CHECK(ada.find(match.placed("chest"))->gold == 3);
    CHECK(journal()["up from ada"] == Numbers{1});
}

TEST_CASE("a client that is away follows when it is back") {
    Keep match({.trace = false});
    MatchClient& ada = match.join("ada");
    Chatter chatter{match, ada};
    chatter.run(3);
    ada.cut();
    chatter.run(3);
    if (GENERATE(false, true)) REQUIRE(match.step_until([&] { return ada.connection().is_away(); }));
    match.upgrade();
    chatter.run(3);
    if (GENERATE(false, true)) match.upgrade();
    REQUIRE(match.step_until([&] { return ada.game().is_reconnecting(); }));
    ada.restore();
    REQUIRE(match.step_until([&] { return !ada.game().is_reconnecting(); }));
    chatter.run(3);
    chatter.check();
    CHECK(journal()["login"] == Numbers{1});
}

TEST_CASE("a client's calls in flight keep their targets and arguments, unless their RPC has changed") {
    Keep match;
    const MatchClient& ada = match.join("ada");
    match.world().add_level("cave");
    match.converge();
    ada.to_server().hold();
    Mail& mail = mail_of(ada.world());
    const auto items = ada.engine().table<Item>("items");
    const Ref<sheaf::Actor> hero(ada.find(match.hero_of("ada")));
    const std::string hero_name = hero->name();
    mail.call<&Mail::up>(1);
    mail.call<&Mail::removed>(1);
    mail.call<&Mail::retyped>(1);
    mail.call<&Mail::order>(items.find("sword"), hero);
    mail.call<&Mail::order>(items.find("bread"), Ref<sheaf::Actor>(ada.world().level().find_placed("urn")));
    sheaf::cast<Mail>(ada.world().find_level("cave")->find_placed("post"))->call<&Mail::up>(2);
    match.step(2);

    match.folder.write("tables/items.toml", "format = 1\n[axe]\nprice = 9\n[sword]\nprice = 31\n");
    match.upgrade();
    match.step(3);
    ada.to_server().release_all();
    match.converge();
    CHECK(journal()["up from ada"] == Numbers{1, 2});
    CHECK(journal()["order from " + hero_name] == Numbers{31});
    CHECK(journal()["order from urn"] == Numbers{0});
    CHECK(journal()["removed"].empty());
    CHECK(journal()["retyped"].empty());
    CHECK(ada.has_logged("calls of Post.removed are dropped"));
    CHECK(ada.has_logged("calls of Post.retyped are dropped"));
}

TEST_CASE("a reload may come at any moment of a join, a level's load or a travel") {
    const int steps = GENERATE(0, 1, 2, 3, 4, 5, 7, 9, 12);
    CAPTURE(steps);
    Keep match({.link = {.delay = 50ms}, .trace = false});
    const MatchClient& ada = match.begin_join("ada");
    int worlds = 1;
    SECTION("a join") {}
    SECTION("an added level") {
        match.converge();
        match.world().add_level("cave");
    }
    SECTION("a travel") {
        match.converge();
        REQUIRE(match.game().travel("yard"));
        worlds = 2;
    }
    match.step(steps);
    match.upgrade();
    match.converge();
    REQUIRE(ada.is_connected());
    CHECK(ada.world().level().name() == (worlds == 1 ? "hall" : "yard"));
    CHECK(ada.world().levels().size() == match.world().levels().size());
    CHECK(ada.find(match.hero_of("ada"))->has_player());
    CHECK(journal()["login"] == Numbers(worlds, 1));
    CHECK(match.game().subsystem<Ledger>()->entries == worlds);
    CHECK(match.world().actors<Hero>().size() == 1);

    REQUIRE(match.game().travel("hall"));
    match.converge();
    CHECK(ada.find(match.hero_of("ada"))->has_player());
}

TEST_CASE("a paused match reloads, and stays paused") {
    Keep match;
    const MatchClient& ada = match.join("ada");
    match.step(20);
    match.server().set_paused(true);
    ada.client().set_paused(true);
    match.step(2);
    const std::uint64_t tick = ada.client().server_tick();
    const sheaf::Seconds time = match.engine().time();
    match.upgrade();
    match.step();
    CHECK(ada.client().server_tick() == tick);
    match.settle();
    CHECK(match.differences() == Lines());
    CHECK(ada.world().subsystem<second::Weather>() != nullptr);
    CHECK(match.engine().time() == time);
}

TEST_CASE("prediction and interpolation go on") {
    Keep match({.link = {.delay = 75ms}, .trace = false});
    const MatchClient& ada = match.join("ada");
    const MatchClient& bob = match.join("bob");
    const auto walk = [&](int steps) {
        match.converge();
        ada.find(match.hero_of("ada"))->set_input(3.0F);
        match.step(steps);
    };
    walk(60);
    const float before = match.hero_of("ada").location.get().x;
    CHECK(before > 4);

    match.upgrade();
    walk(60);
    const Hero& hero = match.hero_of("ada");
    CHECK(hero.location.get().x > before + 4);
    CHECK(ada.find(hero)->location.smoothed().x > hero.location.get().x);
    for (int step = 0; step < 10; ++step) {
        const float drawn = bob.find(hero)->location.smoothed().x;
        match.step();
        CHECK_THAT(bob.find(hero)->location.smoothed().x - drawn, WithinAbs(0.1, 0.05));
    }
}

TEST_CASE("a client without the new build leaves with the reason, and the others play on") {
    Keep match;
    const MatchClient& ada = match.join("ada");
    const MatchClient& bob = match.join("bob", {.modules = {{first_build()}}});
    const auto stay_old = [](sheaf::ClientOptions& options) {
        options.find_rebuilt_module = [](std::string_view /*name*/) { return first_build(); };
    };
    const MatchClient& eve = match.join("eve", {.configure_client = stay_old});

    match.upgrade(first_build());
    match.converge();
    match.upgrade();
    match.step(10);
    CHECK(bob.client().disconnection().value().cause == sheaf::DisconnectCause::refused);
    CHECK_THAT(bob.reason(), ContainsSubstring("the server has reloaded the module keep") &&
                                 ContainsSubstring("linked into this program"));
    CHECK(match.has_logged("bob left: the server has reloaded the module keep"));
    CHECK_THAT(eve.reason(), ContainsSubstring("class"));
    CHECK(match.game().connections().size() == 1);
    CHECK(match.world().actors<Hero>().size() == 1);
    match.settle_paused();
    CHECK(ada.differences() == Lines());
}

TEST_CASE("calls go on in both directions if a travel follows a reload at once") {
    Keep match({.link = bad_link, .seed = static_cast<std::uint64_t>(GENERATE(1, 2, 3))});
    const MatchClient& ada = match.join("ada");
    mail_of(match.world()).call<&Mail::shout>(1);
    match.upgrade();
    mail_of(match.world()).call<&Mail::shout>(2);
    REQUIRE(match.game().travel("yard"));
    match.step();
    mail_of(match.world()).call<&Mail::shout>(3);
    match.converge();
    mail_of(ada.world()).call<&Mail::up>(1);
    match.converge();
    CHECK(journal()["shout to ada"] == Numbers{1, 2, 3});
    CHECK(journal()["up from ada"] == Numbers{1});
}

TEST_CASE("a player who is kicked just before a reload gets their calls and the reason") {
    Keep match({.link = bad_link});
    const MatchClient& ada = match.join("ada");
    mail_of(match.world()).call<&Mail::shout>(1);
    ada.connection().kick("enough");
    match.upgrade();
    REQUIRE(match.step_until([&] { return !ada.is_connected(); }));
    CHECK(ada.reason() == "kicked: enough");
    CHECK(journal()["shout to ada"] == Numbers{1});
    CHECK(match.world().actors<Hero>().empty());
}

TEST_CASE("a match may end right after a reload") {
    Keep match({.link = bad_link});
    const MatchClient& ada = match.join("ada");
    match.upgrade();
    mail_of(match.world()).call<&Mail::shout>(1);
    GENERATE(true, false) ? match.server().finish() : match.server().stop();
    REQUIRE(match.step_until([&] { return !ada.is_connected(); }));
    CHECK(ada.reason() == "the match ended");
    CHECK(journal()["shout to ada"] == Numbers{1});
}

}  // namespace clients_test
