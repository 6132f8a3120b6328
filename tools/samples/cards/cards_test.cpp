#include "cards.hpp"

#include <sheaf/testing.hpp>

#include <iostream>

int main() {
    sheaf::testing::Match match({.modules = {cards_module()}, .link = {.loss = 0.2}});
    std::vector<std::string> faults;
    const auto expect = [&faults](bool holds, const char* rule) {
        if (!holds) faults.emplace_back(std::string("broken: ") + rule);
    };

    sheaf::testing::MatchClient& ada = match.join("ada");
    sheaf::testing::MatchClient& bob = match.join("bob");
    expect(!match.join("eve").is_connected(), "a third player is refused");
    match.settle();
    Seat& adas = *match.world().actors<Seat>().front();
    Seat& bobs = *match.world().actors<Seat>().back();
    expect(ada.find(adas)->hand.size() == 3 && ada.find(bobs)->hand.empty(), "a player sees only their own hand");
    const std::vector<int> first_hand = adas.hand.get();

    bob.find(bobs)->call<&Seat::play>(bobs.hand[0]);
    ada.find(adas)->call<&Seat::play>(bobs.hand[0]);
    match.settle();
    expect(adas.hand.size() == 3 && bobs.hand.size() == 3, "nobody plays out of turn, or another's card");

    match.server().execute("feature activate lowball");
    const bool ada_is_lower = adas.hand[0] < bobs.hand[0];
    ada.find(adas)->call<&Seat::play>(adas.hand[0]);
    match.settle();
    bob.find(bobs)->call<&Seat::play>(bobs.hand[0]);
    match.settle();
    expect((ada_is_lower ? adas : bobs).tricks == 1, "in lowball the lower card wins");
    expect(bob.has_logged("takes the trick"), "a trick is announced");

    const std::string graph = match.server().tree();
    const std::vector<int> hand = bobs.hand.get();
    match.reload(cards_module()).value();
    match.settle();
    const Seat& reloaded = *match.world().actors<Seat>().back();
    expect(match.server().tree() == graph && bob.find(reloaded)->hand.get() == hand, "a reload keeps the table");

    ada.leave();
    match.settle();
    match.join("cy", {.is_bot = true});
    match.settle();
    expect(reloaded.hand.get() != first_hand, "no deal comes twice, also after a reload");
    bob.find(reloaded)->call<&Seat::play>(reloaded.hand[0]);
    const Seat& cys = *match.world().actors<Seat>().back();
    expect(match.step_until([&cys] { return cys.hand.size() < 3; }, 300), "a bot takes a free seat, and plays");
    match.settle_paused();
    expect(match.differences().empty(), "each client has all that it may see");

    for (const std::string& fault : faults) std::cerr << fault << '\n';
    return faults.empty() ? 0 : 1;
}
