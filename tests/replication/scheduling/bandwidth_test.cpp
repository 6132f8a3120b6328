#include "stage.hpp"

#include <set>

namespace bandwidth {

using namespace sample;

sheaf::testing::MatchOptions capped(std::size_t bytes_per_second) {
    return {.modules = {game_module()}, .bytes_per_second = bytes_per_second, .trace = false};
}

/// Writes the Thing on each step until `is_done`, and gives the most steps by which the client was behind.
int worst_lag_until(Stage& stage, const std::function<bool()>& is_done) {
    const Thing& copy = copy_of(stage.ada, stage.thing);
    int worst = 0;
    while (!is_done()) {
        REQUIRE(++stage.thing.x < 5000);
        stage.match.step();
        worst = std::max(worst, stage.thing.x - copy.x);
    }
    return worst;
}

TEST_CASE("10,000 actors that spawn under a cap all arrive, while existing ones keep updating") {
    Stage stage(capped(30'000));
    const Wiretap tap(stage.ada);
    std::size_t arrived = 0;
    const auto watch = stage.ada.world().actor_began_play.subscribe([&](sheaf::Actor&) { ++arrived; });
    for (int i = 0; i < 10'000; ++i) stage.match.world().spawn<Pebble>([&](Pebble& pebble) { pebble.weight = i; });

    CHECK(worst_lag_until(stage, [&] { return arrived == 10'000; }) == 0);
    const double bytes_per_second = static_cast<double>(tap.bytes()) * 30 / stage.thing.x;
    CHECK(bytes_per_second > 28'000);
    CHECK(bytes_per_second < 31'000);
}

TEST_CASE("A 16 MiB value arrives whole and at once, while other actors keep updating") {
    Stage stage(capped(8 << 20));
    auto& heavy = stage.match.world().spawn<Pebble>();
    stage.calm();
    const Pebble& copy = copy_of(stage.ada, heavy);
    heavy.cargo = std::string(16 << 20, 'c');
    heavy.weight = 1;
    stage.match.step();
    heavy.weight = 2;

    CHECK(worst_lag_until(stage, [&] { return copy.weight != 0; }) == 0);
    CHECK(copy.weight == 1);
    CHECK((copy.cargo == *heavy.cargo));
    stage.match.settle();
    CHECK(copy.weight == 2);
}

TEST_CASE("An actor above the limit is an error that names it") {
    Stage stage(capped(8 << 20));
    stage.thing.label = std::string(sheaf::limits::bunch_bytes + 1, 'l');
    REQUIRE(stage.match.step_until([&] { return !stage.ada.is_connected(); }));
    CHECK_THAT(stage.ada.reason(), ContainsSubstring(stage.thing.path()) && ContainsSubstring("limits::bunch_bytes"));
}

class Urgent : public Pebble {
    SHEAF_CLASS(Urgent, Pebble);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.priority(10); }
};

class Slow : public Thing {
    SHEAF_CLASS(Slow, Thing);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.max_update_rate(5); }
};

SHEAF_MODULE(paced, module) {
    module.add<Urgent, Slow>();
}

TEST_CASE("Under a tight budget a higher priority updates more often, and nothing starves") {
    Stage stage({.modules = {game_module(), paced_module()}, .trace = false});
    std::vector<Pebble*> pebbles;
    for (int i = 0; i < 300; ++i) pebbles.push_back(&stage.match.world().spawn<Pebble>());
    pebbles.push_back(&stage.match.world().spawn<Urgent>());
    stage.calm();
    stage.ada.connection().set_bytes_per_second(2000);

    std::vector<std::set<int>> seen(pebbles.size());
    for (int step = 1; step <= 180; ++step) {
        for (Pebble* pebble : pebbles) pebble->weight = step;
        stage.match.step();
        // Until then, the budget that was saved up lets everything through.
        if (step <= 30) continue;
        for (std::size_t i = 0; i < pebbles.size(); ++i) seen[i].insert(stage.ada.find(*pebbles[i])->weight);
    }
    const std::size_t urgent_updates = seen.back().size();
    for (const std::set<int>& each : std::span(seen).first(300)) {
        REQUIRE(each.size() >= 4);
        REQUIRE(each.size() * 4 < urgent_updates);
    }
}

TEST_CASE("A maximum update rate holds back changes, but not reliable calls or closes") {
    Stage stage({.modules = {game_module(), paced_module()}});
    auto& slow = stage.match.world().spawn<Slow>();
    stage.match.step(30);
    stage.calm();
    for (int i = 1; i <= 60; ++i) {
        slow.x = i;
        slow.call<&Thing::hint>(i);
        stage.match.step();
    }
    converge(stage.match);
    Lines journal = take_journal(stage.ada);
    CHECK(count_lines(journal, {" to "}) == 11);
    CHECK(count_lines(journal, {"hint"}) == 60);

    slow.x = 100;
    slow.call<&Thing::ping>(1);
    stage.match.step();
    slow.destroy();
    stage.match.step();
    CHECK(take_journal(stage.ada) == Lines{"x 60 to 100, y 0", "ping 1 at x 100", "destroyed at x 100"});
}

TEST_CASE("Sending backs off under sustained loss, and recovers") {
    Stage stage(capped(100'000));
    auto& heavy = stage.match.world().spawn<Pebble>([](Pebble& pebble) { pebble.cargo = std::string(4 << 20, 'c'); });
    const auto rate_after = [&](std::size_t seconds) {
        stage.match.step(30 * seconds);
        return stage.ada.connection().stats().sent_bytes_per_second;
    };
    CHECK(rate_after(3) > 95'000);
    stage.ada.set_link({.loss = 0.7}, {});
    CHECK(rate_after(8) < 50'000);
    CHECK(stage.ada.connection().stats().loss > 0.5);
    stage.ada.set_link({});
    CHECK(rate_after(15) > 95'000);
    CHECK(stage.ada.find(heavy) == nullptr);
}

TEST_CASE("Both sides measure the round trip") {
    Stage stage({.modules = {game_module()}, .link = {.delay = 100ms}});
    stage.thing.set_owning_connection(&stage.ada.connection());
    stage.calm();
    for (int i = 0; i < 60; ++i) {
        ++stage.thing.x;
        copy_of(stage.ada, stage.thing).call<&Thing::nudge>(i);
        stage.match.step();
    }
    for (const sheaf::ConnectionStats& stats : {stage.ada.connection().stats(), stage.ada.client().stats()}) {
        CHECK(stats.round_trip >= 199ms);
        CHECK(stats.round_trip < 310ms);
        CHECK(stats.loss == 0);
    }
}

TEST_CASE("A client that stops acking is dropped with a reason") {
    Stage stage;
    stage.ada.to_server().hold();
    stage.thing.x = 1;
    REQUIRE(stage.match.step_until([&] { return !stage.ada.is_connected(); }, 600));
    CHECK_THAT(stage.ada.reason(), ContainsSubstring("acked nothing"));
}

}  // namespace bandwidth
