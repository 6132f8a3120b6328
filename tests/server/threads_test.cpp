#include "duel_match.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/net/detail/net_time.hpp>

#include <deque>

namespace threads_test {

using namespace duel;

/// Runs the tasks on the calling thread, last first.
class BackwardTasks final : public sheaf::TaskSystem {
public:
    explicit BackwardTasks(std::size_t concurrency) : concurrency_(concurrency) {}

    std::size_t concurrency() const override { return concurrency_; }
    void run(std::size_t count, const std::function<void(std::size_t)>& task) override {
        CHECK(count <= concurrency_);
        ++runs;
        while (count > 0) task(--count);
    }

    std::size_t runs = 0;

private:
    std::size_t concurrency_;
};

TEST_CASE("a server refuses impossible threads", "[threads]") {
    const auto start = [](std::size_t threads, std::shared_ptr<sheaf::TaskSystem> tasks) {
        const Match match(in_level("tower", [&](ServerOptions& options) {
            options.threads = threads;
            options.task_system = tasks;
        }));
    };
    CHECK_THROWS_WITH(start(0, nullptr), "the number of threads must be from 1 to 64, not 0");
    CHECK_THROWS_WITH(start(65, nullptr), "the number of threads must be from 1 to 64, not 65");
    CHECK_THROWS_WITH(start(2, std::make_shared<BackwardTasks>(2)), ContainsSubstring("must be left at 1"));
    CHECK_THROWS_WITH(start(1, std::make_shared<BackwardTasks>(0)), ContainsSubstring("must be at least 1"));
    CHECK_NOTHROW(start(64, nullptr));
}

TEST_CASE("each client is sent the same packets for any number of threads, and on a game's own tasks", "[threads]") {
    const auto play = [](std::size_t threads, const std::shared_ptr<sheaf::TaskSystem>& tasks) {
        std::vector<Lines> packets(20);
        MatchOptions options = in_level("tower", [&](ServerOptions& server) { server.task_system = tasks; });
        options.link = bad_link;
        options.trace = false;
        options.threads = threads;
        Match match(options);
        for (std::size_t index = 0; index < packets.size(); ++index) {
            match.begin_join("player-" + std::to_string(index)).to_client().tap([&packets, index](auto packet) {
                packets[index].emplace_back(packet.begin(), packet.end());
            });
        }
        match.step(60);
        return packets;
    };
    const std::vector<Lines> alone = play(1, nullptr);
    REQUIRE(alone.back().size() > 10);
    CHECK((play(2, nullptr) == alone));
    CHECK((play(5, nullptr) == alone));
    CHECK((play(1, std::make_shared<BackwardTasks>(3)) == alone));
}

TEST_CASE("a match over UDP ends with every client right, on threads or on a game's own tasks", "[udp]") {
    const auto tasks = GENERATE(true, false) ? std::make_shared<BackwardTasks>(3) : nullptr;
    const auto discard = [](auto... /*line*/) {};
    constexpr std::size_t client_count = 20;
    sheaf::Server server({.modules = {duel_module()},
                          .level = "tower",
                          .port = 0,
                          .wait_clients = client_count,
                          .ticks = 20,
                          .log_sink = discard,
                          .threads = tasks ? 1U : 3U,
                          .task_system = tasks});
    std::deque<sheaf::Client> clients;
    while (clients.size() < client_count)
        clients.emplace_back(
            sheaf::ClientOptions{.modules = {duel_module()}, .port = server.port(), .log_sink = discard});

    for (const auto deadline = sheaf::detail::steady_now() + 60s; server.state() != ServerState::stopped;) {
        if (sheaf::detail::steady_now() > deadline) FAIL("the match never ended");
        server.tick();
        for (sheaf::Client& client : clients) client.tick();
    }
    CHECK_FALSE(server.failure());
    CHECK(server.stats().forged_packets + server.stats().replayed_packets == 0);
    for (const sheaf::Client& client : clients)
        CHECK(client.engine().game()->current_world()->find_actor<Clock>()->ticks.get() == 20);
    if (tasks) CHECK(tasks->runs > 0);
}

}  // namespace threads_test
