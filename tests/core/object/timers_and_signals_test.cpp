#include "rig.hpp"

#include <limits>

namespace core_tests::timers_and_signals {
using namespace sheaf;

class Alarm : public Actor {
    SHEAF_CLASS(Alarm, Actor);
    void on_construct() override {
        set_timer(0s, [this] { note(*this, "rang"); });
    }
};

TEST_CASE("timers fire once, on time, in order of due time and then of setting") {
    Rig rig(module_of<>());
    Actor& actor = rig.spawn();
    std::string order;
    const Subscription last = actor.set_timer(1s, [&] { order += 'c'; });
    actor.set_timer(0.95s, [&] { order += 'a'; });
    actor.set_timer(0.95s, [&] { order += 'b'; });
    rig.tick(9);
    CHECK(order.empty());
    rig.tick();
    CHECK(order == "abc");
    CHECK_FALSE(last.is_active());
    rig.tick(20);
    CHECK(order == "abc");
}

TEST_CASE("a repeating timer keeps its rate, fires at most once a tick and can cancel itself") {
    Rig rig(module_of<>());
    Actor& actor = rig.spawn();
    int slow = 0;
    int fast = 0;
    int limited = 0;
    actor.set_repeating_timer(0.25s, [&] { ++slow; });
    actor.set_repeating_timer(0.01s, [&] { ++fast; });
    Subscription timer = actor.set_repeating_timer(0.1s, [&] {
        if (++limited == 3) timer.cancel();
    });
    rig.tick(100);
    CHECK(slow == 40);
    CHECK(fast == 100);
    CHECK(limited == 3);
}

TEST_CASE("a timer that a timer sets waits for the next tick") {
    Rig rig(module_of<>());
    int runs = 0;
    std::function<void()> again = [&] {
        ++runs;
        rig.world().set_timer(0s, again);
    };
    again();
    rig.tick(3);
    CHECK(runs == 4);
}

TEST_CASE("no timer fires on a destroyed object, even in the tick that destroys it") {
    Rig rig(module_of<>());
    Actor& actor = rig.spawn();
    bool fired = false;
    rig.world().set_timer(0.1s, [&] { actor.destroy(); });
    actor.set_timer(0.1s, [&] { fired = true; });
    actor.add_component<Component>().set_repeating_timer(0.1s, [&] { fired = true; });
    rig.tick(3);
    CHECK_FALSE(fired);
}

TEST_CASE("a default object's timers never fire") {
    Rig rig(module_of<Alarm>());
    rig.spawn<Alarm>();
    rig.tick();
    CHECK(rig.take() == "Alarm.rang");
}

TEST_CASE("times that make no sense are refused") {
    Rig rig(module_of<>());
    const Seconds bad = GENERATE(Seconds(-1), Seconds(std::numeric_limits<double>::quiet_NaN()));
    CHECK_THROWS_AS(rig.world().set_timer(bad, [] {}), std::invalid_argument);
    CHECK_THROWS_AS(rig.spawn().set_tick_interval(bad), std::invalid_argument);
    CHECK_THROWS_AS(rig.engine.tick(bad), std::invalid_argument);
}

TEST_CASE("a subscription ends with its listener or its handle") {
    Rig rig(module_of<>());
    Signal<int> signal;
    Actor& listener = rig.spawn();
    int bound = 0;
    int scoped = 0;
    signal.subscribe(listener, [&](int value) { bound += value; });
    {
        const ScopedSubscription handle = signal.subscribe([&](int value) { scoped += value; });
        signal.emit(1);
    }
    signal.emit(10);
    listener.destroy();
    rig.tick();
    signal.emit(100);
    CHECK(bound == 11);
    CHECK(scoped == 1);
}

TEST_CASE("subscribers may come and go while a signal is emitted") {
    const Rig rig(module_of<>());
    Signal<> signal;
    std::string order;
    Subscription second;
    Subscription first = signal.subscribe(rig.world(), [&] {
        order += 'a';
        first.cancel();
        second.cancel();
        signal.subscribe(rig.world(), [&] { order += 'd'; });
    });
    second = signal.subscribe(rig.world(), [&] { order += 'b'; });
    signal.subscribe(rig.world(), [&] { order += 'c'; });
    signal.emit();
    signal.emit();
    CHECK(order == "accd");
}

TEST_CASE("text in the log cannot forge a line") {
    Rig rig(module_of<>());
    rig.engine.log().info("ada\nerror: \x1b[2J é");
    CHECK(rig.take() == "ada\\x0aerror: \\x1b[2J é");
}

}  // namespace core_tests::timers_and_signals
