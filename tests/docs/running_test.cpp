#include <running.md.hpp>

#include <thread>

namespace running_test {

TEST_CASE("the manual's server loop plays a match to its end") {
    CHECK(docs::running::host_a_match({.port = 0, .ticks = 2}));
}

TEST_CASE("the manual's client loop plays a match to its end") {
    sheaf::Server server({.port = 0, .wait_clients = 1, .ticks = 2});
    const std::uint16_t port = server.port();
    const std::jthread host([&](const std::stop_token& token) {
        while (!token.stop_requested() && server.state() != sheaf::ServerState::stopped) {
            server.tick();
            server.wait_for_tick();
        }
    });
    CHECK(docs::running::play_a_match({.port = port}) == "the match ended");
}

}  // namespace running_test
