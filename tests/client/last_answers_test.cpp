#include "market_match.hpp"

namespace last_answers_test {

using namespace market;

/// Keeps each answer as its number or its error.
struct Buyer {
    Lines answers;
    std::vector<sheaf::ScopedSubscription> handlers;

    void buy(Stall& stall) {
        const auto keep = [this](const sheaf::Result<int>& result) {
            answers.push_back(result ? std::to_string(*result) : result.error());
        };
        handlers.push_back(stall.request<&Stall::buy>(row_of(stall, "items", "bread")).then(keep));
    }
};

TEST_CASE("each request to a target that is gone gets one refusal, even across a lost link") {
    Match match(market_in("square"));
    MatchClient& ada = match.join("ada");
    match.settle();
    constexpr std::size_t count = 700;
    Buyer buyer;
    for (std::size_t i = 0; i < count; ++i) buyer.buy(stall_of(ada));
    stall_of(match).destroy();
    if (GENERATE(false, true)) {
        ada.step();
        match.step_server();
        ada.cut();
        REQUIRE(match.step_until([&] { return ada.connection().is_away() && ada.game().is_reconnecting(); }));
        ada.restore();
    }
    match.settle();
    CHECK(buyer.answers == Lines(count, "the request was refused: its object does not exist"));
}

TEST_CASE("a paused client gets its answers and its refusals") {
    Match match(market_in("square"));
    const MatchClient& ada = match.join("ada");
    match.settle();
    Buyer buyer;
    buyer.buy(stall_of(ada));
    match.settle_paused();
    CHECK(buyer.answers == Lines{"2"});

    buyer.buy(stall_of(ada));
    stall_of(match).destroy();
    match.settle_paused();
    CHECK(buyer.answers == Lines{"2", "the request was refused: its object does not exist"});
}

TEST_CASE("however a connection ends, a request is answered with the cause before the game hears of the end") {
    Match match(market_in("square"));
    MatchClient& ada = match.join("ada");
    match.settle();
    Buyer buyer;
    Lines answers_at_end;
    const auto watch =
        ada.client().state_changed().subscribe([&](sheaf::ClientState) { answers_at_end = buyer.answers; });
    ada.to_server().hold();
    buyer.buy(stall_of(ada));
    match.step();

    SECTION("it leaves") {
        ada.leave();
    }
    SECTION("it is kicked") {
        answer(match, "kick ada");
    }
    SECTION("it times out") {
        ada.cut();
    }
    SECTION("it fails") {
        ada.engine().fail("no more");
    }
    SECTION("the server stops") {
        match.server().stop();
    }
    SECTION("the server fails") {
        match.engine().fail("no more");
    }
    REQUIRE(match.step_until([&] { return !ada.is_connected(); }));
    CHECK(answers_at_end == Lines{"the connection ended before the answer came: " + ada.reason()});

    buyer.buy(stall_of(ada));
    match.step(3);
    REQUIRE(buyer.answers.size() == 2);
    CHECK(buyer.answers.back().starts_with("the request was refused: "));
}

TEST_CASE("a request that comes while the match finishes is refused with that reason") {
    Match match(market_in("square"));
    MatchClient& ada = match.join("ada");
    match.settle();
    Buyer buyer;
    buyer.buy(stall_of(ada));
    ada.step();
    match.server().finish();
    match.settle();
    CHECK(buyer.answers == Lines{"the request was refused: the match is over"});
}

TEST_CASE("a local player is answered while paused and after the end") {
    MatchOptions options = market_in("square");
    options.net_mode = GENERATE(sheaf::NetMode::listen_server, sheaf::NetMode::standalone);
    Match match(options);
    Buyer buyer;
    buyer.buy(stall_of(match));
    match.settle_paused();
    CHECK(buyer.answers == Lines{"2"});
    match.server().stop();
    match.step();
    buyer.buy(stall_of(match));
    match.step();
    CHECK(buyer.answers == Lines{"2", "4"});
}

}  // namespace last_answers_test
