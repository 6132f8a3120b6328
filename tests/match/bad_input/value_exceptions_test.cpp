// Exceptions from a game's own serialize functions and quantisers.

#include "frail_game.hpp"

namespace value_exceptions {

using namespace frail;

TEST_CASE_METHOD(Shop, "A value that cannot be written stays as it was on clients, and the rest arrive") {
    const MatchClient& ada = match.join("ada");
    Vase& vase = match.world().spawn<Vase>();
    vase.omen = Omen{1};
    vase.luck = 1;
    step(2);
    vase.omen = Omen{13};
    vase.omens.assign({{13}, {2}});
    vase.luck = 13;
    vase.width = 7;
    step(2);
    const Vase& copy = *ada.find(vase);
    CHECK(copy.omen->number == 1);
    CHECK(copy.omens.size() == 1);
    CHECK(copy.luck.get() == 1);
    CHECK(copy.width.get() == 7);
    for (const std::string name : {"omen", "omens", "luck"})
        CHECK(match.has_logged(vase.path() + ": " + name + " threw: unlucky"));
    CHECK_THAT(match.server().dump_state(), ContainsSubstring("cannot be shown: unlucky"));

    vase.omen = Omen{3};
    vase.omens.assign({{3}, {2}});
    vase.luck = 3;
    step(2);
    CHECK(match.differences() == Lines{});
}

TEST_CASE_METHOD(Shop, "A client that cannot restore a value leaves, and names the property") {
    const MatchClient& ada = match.join("ada");
    match.world().spawn<Vase>().luck = 14;
    step(3);
    CHECK_THAT(ada.reason(), ContainsSubstring("Vase.luck"));
    CHECK(ada.has_logged("luck threw: worse"));
    CHECK(match.server().state() == sheaf::ServerState::running);
}

TEST_CASE_METHOD(Bank, "A client whose arguments make serialize throw is dropped") {
    SECTION("a std::exception") {
        copy().call<&Vault::cash>(Cheque{1});
        expect_ada_gone("bad arguments to Vault.cash: it bounced");
    }
    SECTION("anything else") {
        copy().call<&Vault::cash>(Cheque{2});
        CHECK_THROWS_AS(match.step(2), int);
        expect_ada_gone("arguments that the game could not read");
    }
    CHECK(vault.calls == 0);
}

}  // namespace value_exceptions
