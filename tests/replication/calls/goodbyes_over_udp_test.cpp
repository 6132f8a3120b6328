#include "lossy_wire.hpp"
#include "sample_game.hpp"

#include <chrono>

namespace goodbyes_over_udp {

using namespace sample;

TEST_CASE("many reliable calls go ahead of either goodbye over a UDP link that loses datagrams") {
    const auto quiet = [](sheaf::LogLevel /*level*/, std::string_view /*line*/) {};
    sheaf::Server server({.modules = {game_module()}, .port = 0, .tick_rate = 100, .log_sink = quiet});
    sheaf::soak::LossyWire wire(server.port(), 0.05, 1);
    sheaf::Client client({.modules = {game_module()}, .port = wire.port(), .player_name = "ada", .log_sink = quiet});
    const auto play_until = [&](const auto& condition) {
        const auto deadline = std::chrono::steady_clock::now() + 60s;
        while (!condition()) {
            REQUIRE(std::chrono::steady_clock::now() < deadline);
            server.tick();
            wire.pump();
            client.tick();
            wire.pump();
            server.wait_for_tick();
        }
    };
    auto& thing = server.world().spawn<Thing>();
    play_until([&] { return client.is_settled(); });

    constexpr std::size_t calls = 100;
    const std::string words(3'000, 'x');
    SECTION("a kick") {
        for (std::size_t i = 0; i < calls; ++i) REQUIRE(thing.call<&Thing::look_up>(words) == CallResult::queued);
        server.game().find_connection("ada")->kick("enough");
        play_until([&] { return client.disconnection().has_value(); });
        CHECK(client.disconnection()->reason == "kicked: enough");
        CHECK(count_lines(take_journal(client.engine()), {"missed"}) == calls);
    }
    SECTION("leaving") {
        Thing& copy = *client.world()->find_actor<Thing>();
        for (std::size_t i = 0; i < calls; ++i) REQUIRE(copy.call<&Thing::knock>(nullptr, words) == CallResult::queued);
        client.leave();
        play_until([&] { return server.game().connections().empty(); });
        CHECK(server.stats().departures.left == 1);
        CHECK(count_lines(take_journal(server.engine()), {"ada knocks"}) == calls);
    }
    server.stop();
    play_until([&] { return server.state() == sheaf::ServerState::stopped; });
}

}  // namespace goodbyes_over_udp
