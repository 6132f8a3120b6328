// A server and a client in one process, on virtual time. sheaf::testing works under any test framework, or none.
#include "starter.hpp"

#include <sheaf/testing.hpp>

#include <iostream>

int main() {
    sheaf::testing::Match match({.modules = {starter_module()}, .link = {.loss = 0.2}});
    match.step(100);  // Over three seconds, at 30 Hz.
    const sheaf::testing::MatchClient& late_joiner = match.join("ada");
    match.settle_paused();

    std::vector<std::string> faults = match.differences();
    const auto* manager = late_joiner.world().find_actor<MatchManager>();
    const auto* score = manager->subsystem<ScoreSubsystem>();
    if (score == nullptr || score->total < 3)
        faults.emplace_back("the client lacks the points scored before it joined");
    if (manager->subsystem<SurvivalSubsystem>() != nullptr) faults.emplace_back("the client has the server's rules");

    for (const std::string& fault : faults) std::cerr << fault << '\n';
    return faults.empty() ? 0 : 1;
}
