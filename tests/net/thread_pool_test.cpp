#include <sheaf/net/detail/parallel.hpp>
#include <sheaf/net/detail/thread_pool.hpp>

#include <catch.hpp>

#include <csignal>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

namespace thread_pool_test {

using namespace sheaf::detail;

/// Whether this thread takes the process's signals if and only if it should, and always those of its own faults.
bool has_right_signals([[maybe_unused]] bool is_worker) {
#ifdef _WIN32
    return true;
#else
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return (sigismember(&blocked, SIGTERM) == 1) == is_worker && sigismember(&blocked, SIGSEGV) == 0;
#endif
}

TEST_CASE("a thread pool runs each task once, run after run") {
    const std::size_t threads = GENERATE(1U, 2U, 5U);
    const auto pool = make_thread_pool(threads);
    REQUIRE(pool->concurrency() == threads);
    for (std::size_t round = 0; round < 200; ++round) {
        std::vector<int> runs(round % (threads + 1));
        pool->run(runs.size(), [&](std::size_t number) { ++runs[number]; });
        REQUIRE(runs == std::vector<int>(runs.size(), 1));
    }
}

TEST_CASE("a pool's threads run at once, and only its caller takes the process's signals") {
    constexpr std::size_t threads = 4;
    const auto pool = make_thread_pool(threads);
    const std::thread::id caller = std::this_thread::get_id();
    std::latch all_started(threads);
    std::vector<int> is_right(threads);
    pool->run(threads, [&](std::size_t number) {
        all_started.arrive_and_wait();
        const bool is_worker = std::this_thread::get_id() != caller;
        is_right[number] = static_cast<int>(has_right_signals(is_worker));
    });
    CHECK(is_right == std::vector<int>(threads, 1));
}

TEST_CASE("parallel_for visits each index once, and rethrows a failure on its caller") {
    const auto pool = make_thread_pool(GENERATE(1U, 3U));
    const auto fail = [](std::size_t /*worker*/, std::size_t first, std::size_t /*end*/) {
        if (first == 50) throw std::runtime_error("the sixth batch");
    };
    CHECK_THROWS_WITH(parallel_for(pool.get(), 100, 10, fail), "the sixth batch");

    std::vector<int> visits(GENERATE(0U, 1U, 10U, 101U));
    parallel_for(pool.get(), visits.size(), 10, [&](std::size_t /*worker*/, std::size_t first, std::size_t end) {
        for (; first < end; ++first) ++visits[first];
    });
    CHECK(visits == std::vector<int>(visits.size(), 1));
}

}  // namespace thread_pool_test
