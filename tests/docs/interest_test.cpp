#include <interest.md.hpp>

namespace interest_test {

using docs::interest::TwoPlayers;

TEST_CASE_METHOD(TwoPlayers, "the manual's soldier ends play as irrelevant, and returns under its GUID") {
    match.settle();
    std::vector<sheaf::EndPlayReason> reasons;
    const sheaf::ScopedSubscription watching = bob.world().actor_ending_play.subscribe(
        [&](sheaf::Actor& /*actor*/, sheaf::EndPlayReason reason) { reasons.push_back(reason); });

    soldier.location = sheaf::Vec3(120, 0, 0);
    match.settle();
    CHECK(reasons == std::vector{sheaf::EndPlayReason::irrelevant});

    soldier.location = sheaf::Vec3(105, 0, 0);
    match.settle();
    CHECK(bob.find(soldier) == nullptr);

    soldier.location = sheaf::Vec3(95, 0, 0);
    match.settle();
    REQUIRE(bob.find(soldier) != nullptr);
    CHECK(bob.find(soldier)->net_guid() == soldier.net_guid());
}

}  // namespace interest_test
