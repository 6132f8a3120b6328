#include <sheaf/net/detail/send_budget.hpp>

#include <catch.hpp>

#include <limits>
#include <stdexcept>

namespace send_budget_test {

using namespace sheaf::detail;

constexpr double no_limit = std::numeric_limits<double>::infinity();

/// Sends all that the budget allows, and gives the bytes.
double drain(SendBudget& budget, double now) {
    budget.refill(NetTime{now}, no_limit);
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
        fast.refill(NetTime{tick / 30.0}, no_limit);
        slow.refill(NetTime{tick / 30.0}, no_limit);
    }
    CHECK(slow.available() == static_cast<std::int64_t>(largest_packet_limit));
    CHECK_THAT(drain(fast, 100), WithinAbs(20000, 1200));
}

TEST_CASE("a budget keeps to the congestion limit, also with what it has saved") {
    SendBudget budget(300000);
    for (int tick = 0; tick < 30; ++tick) budget.refill(NetTime{tick / 30.0}, no_limit);
    budget.refill(NetTime{1}, 30000);
    CHECK(budget.current_rate() == 30000);
    CHECK_THAT(static_cast<double>(budget.available()), WithinAbs(2000, 10));
}

TEST_CASE("a budget needs a positive rate") {
    CHECK_THROWS_AS(SendBudget(0), std::invalid_argument);
}

}  // namespace send_budget_test
