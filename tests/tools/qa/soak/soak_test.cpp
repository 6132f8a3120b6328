#include "catch.hpp"
#include "child.hpp"
#include "heap_trend.hpp"

#include <filesystem>

namespace soak_test {

using namespace process;
using sheaf::soak::HeapTrend;

TEST_CASE("a short soak passes with the default bound, and fails if the server leaks") {
    const Words short_run{"--seconds", "10", "--bots", "4", "--stay", "1", "--link-timeout", "1"};
    // Side by side, since they mostly sleep.
    Child clean(SOAK_PROGRAM, short_run);
    Child leaking(SOAK_PROGRAM, short_run + Words{"--server-module", LEAK_MODULE});

    const int clean_code = clean.wait();
    const int leaking_code = leaking.wait();
    CAPTURE(clean.out(), clean.err(), leaking.out(), leaking.err());
    CHECK(clean_code == 0);
    CHECK_THAT(clean.out(), ContainsSubstring("dumps equal to the server's: 4 of 4\n"));
    CHECK(leaking_code == 1);
    CHECK_THAT(leaking.out(), ContainsSubstring("problem: the server's heap grew by more than 2%"));
    CHECK(leaking.out().find("problem: ") == leaking.out().rfind("problem: "));
    std::filesystem::remove_all(leaking.wait_for("the server's files are in "));
}

TEST_CASE("the soak's measure of the idle heap sees steady growth, but not one step") {
    const auto growth = [](double first, double second, double third, double last) {
        return HeapTrend{{{{.idle = first}, {.idle = second}, {.idle = third}, {.idle = last}}}}.idle_growth_percent();
    };
    CHECK(growth(1000, 1020, 1040, 1060) == 4);
    CHECK(growth(1000, 1100, 1100, 1300) == 20);
    CHECK(growth(1000, 1000, 1500, 1500) == 0);
    const HeapTrend busy{{{{{1000, 4000, 4100}, 1000}, {.idle = 1020}, {.idle = 1040}, {.idle = 1060}}}};
    CHECK(busy.idle_growth_percent() == 1);
}

TEST_CASE("the soak's measure of the busy heap sees growth in every round, but not a swing") {
    HeapTrend trend;
    for (HeapTrend::Round& round : trend.rounds) round.busy = {0, 900, 950, 1000, 1100, 1200, 1250, 1300};
    CHECK(trend.busy_growth_percent() == 25);
    for (HeapTrend::Round& round : trend.rounds) round.busy = {0, 900, 900, 1000, 900, 1100, 1000, 1100};
    CHECK(trend.busy_growth_percent() == 0);
}

}  // namespace soak_test
