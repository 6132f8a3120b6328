// What a client can make the server hold or do.

#include "forger.hpp"

namespace client_limits {

using namespace bank;
namespace limits = sheaf::limits;

TEST_CASE_METHOD(CrookedBank, "A client whose call never ends is dropped") {
    Forger::Writer kilobyte;
    kilobyte.write_string(std::string(1024, 'x'));
    for (std::size_t index = 0; index <= limits::client_to_server_call_bytes / 1024; ++index)
        send_pieces({{true, {.index = index, .count = 1000, .bits = kilobyte.view()}}});
    expect_ada_gone("limits::client_to_server_call_bytes");
}

TEST_CASE_METHOD(CrookedBank, "A client that queues calls behind one that it never sends is dropped") {
    std::vector<Piece> pieces(100);
    for (std::uint64_t sequence = 1; sequence <= 2 * limits::queued_calls + 1;) {
        for (Piece& piece : pieces) piece = {true, {.message_id = sequence++, .count = 1}};
        send_pieces(pieces);
    }
    expect_ada_gone("limits::queued_calls");
}

TEST_CASE_METHOD(CrookedBank, "A client whose fragments of one call disagree about their count is dropped") {
    send_pieces({{true, {.index = 1, .count = 2}}, {true, {.index = 2, .count = 3}}});
    expect_ada_gone("mixed the fragments");
}

TEST_CASE_METHOD(Bank, "A client whose arguments nest too deeply is dropped") {
    copy().call<&Vault::peel>(Onion{limits::value_depth - 2});
    copy().call<&Vault::peel>(Onion{limits::value_depth});
    expect_ada_gone("limits::value_depth");
    CHECK(vault.calls == 1);
}

TEST_CASE_METHOD(Bank, "A client whose few bits stand for much memory is dropped") {
    const std::size_t most = limits::decoded_bytes / sizeof(Ingot);
    for (const std::size_t count : {most, most + 2}) {
        SECTION("a list of " + std::to_string(count)) {
            if (GENERATE(true, false))
                copy().call<&Vault::stack>(std::vector<Ingot>(count));
            else
                copy().call<&Vault::deliver>(Crate{std::deque<Ingot>(count)});
            match.step(2);
            CHECK(vault.calls == (count == most ? 1 : 0));
            if (count > most) expect_ada_gone("limits::decoded_bytes");
        }
    }
}

TEST_CASE_METHOD(CrookedBank, "A client that floods the server with packets is dropped") {
    forger.send([](Forger::Writer& out) { write_end_of_pieces(out); }, 9 * limits::packets_per_second);
    match.step();
    REQUIRE(ada.has_connection());
    forger.send([](Forger::Writer& out) { write_end_of_pieces(out); }, 2 * limits::packets_per_second);
    expect_ada_gone("limits::packets_per_second");
}

TEST_CASE_METHOD(CrookedBank, "A client that floods the server with calls is dropped") {
    for (int packet = 0; packet < 500; ++packet)
        send({.target = {vault.net_guid()}, .rpc = index_of(vault, "tap")}, 100);
    expect_ada_gone("ServerOptions::calls_per_second");
    CHECK(vault.taps < 50'000);
}

TEST_CASE("A client that calls as fast as it can is told `full`, and is never dropped") {
    // Each of its ticks sends a packet, and many of them pass for each of the server's.
    Bank bank;
    std::size_t queued = 0;
    for (int step = 0; step < 30; ++step) {
        for (int spin = 0; spin < 2000; ++spin) {
            queued += bank.copy().call<&Vault::tap>() == CallResult::queued ? 1 : 0;
            bank.ada.client().tick();
        }
        CHECK(bank.copy().call<&Vault::knock>() == CallResult::queued);
        bank.match.step();
    }
    bank.match.settle();
    CHECK(queued < 5 * limits::calls_per_second);
    CHECK(bank.vault.taps == queued);
    CHECK(bank.vault.calls == 30);
}

TEST_CASE_METHOD(Bank, "All the calls that a black-out held back may come at once") {
    ada.to_server().hold();
    std::size_t queued = 0;
    for (int step = 0; step < 120; ++step) {
        for (int i = 0; i < 100; ++i) {
            queued += copy().call<&Vault::knock>() == CallResult::queued ? 1 : 0;
            copy().call<&Vault::tap>();
        }
        match.step();
    }
    ada.to_server().release_all();
    match.settle();
    CHECK(queued >= limits::queued_calls / 2);
    CHECK(vault.calls == queued);
}

/// Multicasts for eight seconds. That fills a stuck client's queue after seven, before the client times out.
std::size_t refused_in_a_flood(Match& match, Vault& vault) {
    constexpr int calls_in_a_step = limits::queued_calls / (7 * 30);
    std::size_t full = 0;
    for (int step = 0; step < 8 * 30; ++step) {
        for (int i = 0; i < calls_in_a_step; ++i) full += vault.call<&Vault::announce>() == CallResult::full ? 1 : 0;
        match.step();
    }
    return full;
}

TEST_CASE_METHOD(Bank, "A stuck client is dropped, and holds up no multicast for the others") {
    ada.to_client().hold();
    CHECK(refused_in_a_flood(match, vault) == 0);
    expect_ada_gone("limits::call_backlog");
    CHECK(bob.find(vault)->calls == vault.calls);
}

TEST_CASE_METHOD(Bank, "A player who is away holds up no multicast either, and learns of the drop on returning") {
    ada.cut();
    REQUIRE(match.step_until([&] { return ada.connection().is_away(); }));
    CHECK(refused_in_a_flood(match, vault) == 0);
    CHECK(!ada.has_connection());
    ada.restore();
    REQUIRE(match.step_until([&] { return !ada.is_connected(); }));
    expect_ada_gone("limits::call_backlog");
}

TEST_CASE_METHOD(Bank, "A sender that outruns a slow client gets back-pressure, and nobody is dropped") {
    ada.set_link({.loss = 0.1, .delay = 100ms});
    while (vault.calls < 3 * limits::queued_calls) {
        while (vault.call<&Vault::announce>() == CallResult::queued) {
        }
        match.step();
    }
    match.settle();
    CHECK(copy().calls == vault.calls);
    CHECK(bob.find(vault)->calls == vault.calls);
}

}  // namespace client_limits
