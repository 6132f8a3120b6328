#include "stage.hpp"

namespace send_together {

using namespace sample;

/// Three purses whose weights add up to zero on the server.
struct Bank : Stage {
    Bank() : Stage({.modules = {game_module()}, .trace = false}) {
        for (Pebble*& purse : purses) purse = &match.world().spawn<Pebble>();
        calm();
        for (const Pebble* purse : purses)
            copy_of(ada, *purse).weight.subscribe(ada.engine(), [this](int) { audit(); });
    }

    void pay(std::size_t from, std::size_t to, std::size_t cargo_bytes) {
        ++payments;
        purses.at(from)->weight -= payments;
        purses.at(to)->weight += payments;
        for (const std::size_t each : {from, to})
            purses.at(each)->cargo = std::string(cargo_bytes, static_cast<char>('a' + payments % 26));
        match.world().send_together(*purses.at(from), *purses.at(to));
    }
    void audit() {
        int total = 0;
        for (const Pebble* purse : ada.world().actors<Pebble>()) total += purse->weight;
        ++(total == 0 ? balanced : torn);
    }

    std::array<Pebble*, 3> purses{};
    int payments = 0;
    int balanced = 0;
    int torn = 0;
};

TEST_CASE_METHOD(Bank, "Small changes that are sent together share a packet, among others that fill several") {
    for (int index = 0; index < 4; ++index) match.world().spawn<Thing>().label = std::string(700, 'x');
    pay(0, 2, 400);
    ada.to_client().hold();
    match.step();
    REQUIRE(ada.to_client().held().size() > 2);
    while (!ada.to_client().held().empty()) {
        ada.to_client().deliver(0);
        ada.step();
    }
    CHECK(balanced == 2);
    CHECK(torn == 0);
}

TEST_CASE_METHOD(Bank, "Changes that are larger than a packet wait for the last of their packets") {
    pay(0, 1, 1500);
    ada.to_client().hold();
    match.step();
    REQUIRE(ada.to_client().held().size() > 2);
    const std::size_t late = GENERATE(0, 1, 2);
    while (ada.to_client().held().size() > late + 1) ada.to_client().deliver(late + 1);
    for (std::size_t early = 0; early < late; ++early) ada.to_client().deliver(0);
    ada.step();
    CHECK(balanced + torn == 0);
    ada.to_client().release_all();
    converge(match);
    CHECK(balanced == 2);
    CHECK(torn == 0);
}

TEST_CASE_METHOD(Bank, "Overlapping sets of any size are never torn on a bad link, and keep arriving") {
    const std::size_t most_bytes = GENERATE(1, 900, 4000);
    ada.set_link(bad_link());
    for (std::size_t round = 0; round < 150; ++round) {
        pay(round % 3, (round + 1) % 3, round * 331 % most_bytes);
        match.step(round % 4);
    }
    CHECK(balanced > 4);
    converge(match);
    CHECK(torn == 0);
}

TEST_CASE_METHOD(Bank, "A spawn and a destruction can be sent together") {
    const std::size_t bytes = GENERATE(0, 3000);
    ada.set_link(bad_link());
    for (int round = 0; round < 40; ++round) {
        auto& heir = match.world().spawn<Pebble>();
        heir.cargo = std::string(bytes, 'h');
        match.world().send_together(*purses[0], heir);
        std::exchange(purses[0], &heir)->destroy();
        for (int step = 0; step < 1 + round % 7; ++step) {
            match.step();
            CHECK(ada.world().actors<Pebble>().size() == 3);
        }
    }
    converge(match);
}

TEST_CASE_METHOD(Bank, "A client that sees only one of the set gets that one") {
    purses[1]->set_relevance(sheaf::Relevance::owner_only());
    calm();
    pay(0, 1, GENERATE(0, 3000));
    match.step(2);
    CHECK(copy_of(ada, *purses[0]).weight == -1);
    CHECK(ada.find(*purses[1]) == nullptr);
    CHECK_THROWS_WITH(match.world().send_together(thing, copy_of(ada, thing)), ContainsSubstring("another engine"));
    converge(match);
}

}  // namespace send_together
