#include "catch.hpp"
#include "child.hpp"
#include "memory_trend.hpp"

#include <filesystem>

namespace soak_test {

using namespace process;

TEST_CASE("a short soak ends with equal dumps, and fails on its memory bound alone") {
    // A few seconds are too short for memory to level off, so the bound is one that no run can meet.
    Child soak(SOAK_PROGRAM, {"--seconds", "5", "--bots", "4", "--stay", "1.5", "--link-timeout", "1",
                              "--reconnect-timeout", "12", "--max-growth", "-100"});
    CHECK(soak.wait() == 1);
    CHECK_THAT(soak.out(), ContainsSubstring("dumps equal to the server's: 4 of 4\n"));
    CHECK(soak.out().find("problem: ") == soak.out().rfind("problem: "));
    CHECK_THAT(soak.out(), ContainsSubstring("problem: the server's memory grew"));
    std::filesystem::remove_all(soak.wait_for("the server's files are in "));
}

TEST_CASE("the soak's measure of growth sees a leak, but not a warm-up or a spike") {
    std::vector<double> leaking;
    std::vector<double> flat;
    for (int second = 0; second < 600; ++second) {
        leaking.push_back(10'000 + second);
        flat.push_back(second % 50 == 49 ? 20'000 : 100 * std::min(second, 100));
    }
    CHECK_THAT(sheaf::soak::MemoryTrend(leaking).growth_percent(), WithinAbs(2.93, 0.01));
    CHECK(sheaf::soak::MemoryTrend(flat).growth_percent() == 0);
}

}  // namespace soak_test
