#include <sheaf/net/detail/send_budget.hpp>

#include <catch.hpp>

#include <algorithm>
#include <random>
#include <stdexcept>

namespace send_budget_test {

using namespace sheaf::detail;

/// Sends all that the budget allows, and gives the bytes.
double drain(SendBudget& budget, double now) {
    budget.refill(NetTime{now});
    double sent = 0;
    while (budget.available() > 0) {
        budget.spend(1200);
        sent += 1200;
    }
    return sent;
}

TEST_CASE("a budget delivers its rate at any tick rate") {
    const int hz = GENERATE(10, 30, 120);
    const double rate = GENERATE(2000.0, 1e6);
    SendBudget budget(rate);
    double sent = 0;
    for (int tick = 0; tick < 60 * hz; ++tick) {
        sent += drain(budget, static_cast<double>(tick) / hz);
        REQUIRE(budget.available() > -1200);
    }
    CHECK_THAT(sent / 60, WithinAbs(rate, rate * 0.03));
}

TEST_CASE("idleness and hitches save up two refills, or one packet") {
    SendBudget fast(300000);
    SendBudget slow(100);
    for (int tick = 0; tick < 300; ++tick) {
        fast.refill(NetTime{tick / 30.0});
        slow.refill(NetTime{tick / 30.0});
    }
    CHECK(slow.available() == static_cast<std::int64_t>(largest_packet_limit));
    CHECK_THAT(drain(fast, 100), WithinAbs(20000, 1200));
}

TEST_CASE("a budget backs off under heavy loss only, and recovers") {
    SendBudget budget(80000);
    std::mt19937 random(3);
    double now = 0;
    const auto lowest_rate_during = [&](int seconds, unsigned loss_percent) {
        double lowest = budget.current_rate();
        for (int fate = 0; fate < seconds * 60; ++fate) {
            now += 1.0 / 60;
            budget.on_fate(random() % 100 >= loss_percent, NetTime{now});
            lowest = std::min(lowest, budget.current_rate());
        }
        return lowest;
    };
    CHECK(lowest_rate_during(3600, 20) == 80000);
    CHECK(lowest_rate_during(10, 70) == 10000);
    lowest_rate_during(10, 5);
    CHECK(budget.current_rate() == 80000);
}

TEST_CASE("a budget needs a positive rate") {
    CHECK_THROWS_AS(SendBudget(0), std::invalid_argument);
}

}  // namespace send_budget_test
