#include <rpcs.md.hpp>

namespace rpcs_test {

using docs::rpcs::Shop;

TEST_CASE("the manual's shop rings for those who see it at the call") {
    sheaf::testing::Match match({.modules = {docs::rpcs::shops_module()}});
    Shop& shop = match.world().spawn<Shop>();
    sheaf::testing::MatchClient& ada = match.join("ada");
    sheaf::testing::MatchClient& bob = match.join("bob");
    shop.set_relevance(sheaf::Relevance::owner_only());
    shop.set_owning_connection(&ada.connection());
    match.settle();
    int rings_for_ada = -1;
    const sheaf::ScopedSubscription watching =
        ada.world().actor_ending_play.subscribe([&](sheaf::Actor& actor, sheaf::EndPlayReason /*reason*/) {
            rings_for_ada = sheaf::cast<Shop>(&actor)->rings;
        });

    shop.set_owning_connection(&bob.connection());
    shop.call<&Shop::ring>();
    match.settle();

    CHECK(rings_for_ada == 0);
    CHECK(bob.find(shop)->rings == 1);
}

}  // namespace rpcs_test
