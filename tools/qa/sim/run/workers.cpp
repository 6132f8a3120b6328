#include "run/workers.hpp"

#include <poll.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <system_error>
#include <vector>

namespace sim {
namespace {

using PlaySeed = std::function<Outcome(std::uint64_t)>;

constexpr long most_cpu_seconds = 300;

/// A child plays every `stride`th seed, and writes each outcome to a pipe. So the first that it has not written is
/// the one that it was playing.
struct Worker {
    std::uint64_t seed = 0;
    std::uint64_t seeds_left = 0;
    pid_t process = 0;
    int pipe = -1;
};

/// Moves an outcome through a pipe in either direction: `transfer` is `read` or `write`.
template <class Transfer>
bool carry(int pipe, Outcome& outcome, Transfer transfer) {
    const auto bytes = [&](void* start, std::size_t size) {
        for (std::size_t done = 0; done < size;) {
            const ssize_t count = transfer(pipe, static_cast<char*>(start) + done, size - done);
            if (count <= 0 && (count == 0 || errno != EINTR)) return false;
            if (count > 0) done += static_cast<std::size_t>(count);
        }
        return true;
    };
    const auto value = [&](auto& each) { return bytes(&each, sizeof each); };
    const auto size_of = [&](auto& sequence) {
        std::size_t size = sequence.size();
        return value(size) && (sequence.resize(size), true);
    };
    bool is_whole = value(outcome.tally) && value(outcome.wire_digest) && size_of(outcome.violations);
    for (auto& [promise, tick, message] : outcome.violations) {
        is_whole =
            is_whole && value(promise) && value(tick) && size_of(message) && bytes(message.data(), message.size());
    }
    return is_whole;
}

[[noreturn]] void work(Worker worker, std::uint64_t stride, const PlaySeed& play) noexcept {
    for (; worker.seeds_left > 0; --worker.seeds_left, worker.seed += stride) {
        const itimerval limit{.it_value = {.tv_sec = most_cpu_seconds}};
        setitimer(ITIMER_VIRTUAL, &limit, nullptr);
        Outcome outcome = play(worker.seed);
        if (!carry(worker.pipe, outcome, write)) break;
    }
    // Not `_exit`, so that a sanitizer looks for leaks.
    std::exit(0);
}

void start(Worker& worker, std::uint64_t stride, const PlaySeed& play) {
    std::array<int, 2> ends{};
    static_cast<void>(std::fflush(nullptr));
    worker.process = pipe(ends.data()) == 0 ? fork() : -1;
    if (worker.process < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    const bool is_child = worker.process == 0;
    close(ends[is_child ? 0 : 1]);
    worker.pipe = ends[is_child ? 1 : 0];
    if (is_child) work(worker, stride, play);
}

/// Empty if it ended well.
std::string reap(Worker& worker) {
    close(worker.pipe);
    worker.pipe = -1;
    int status = 0;
    waitpid(worker.process, &status, 0);
    if (!WIFSIGNALED(status))
        return status == 0 ? "" : "it crashed with exit status " + std::to_string(WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGVTALRM) return "it hung for " + std::to_string(most_cpu_seconds) + " s of CPU time";
    return std::string("it crashed: ") + strsignal(WTERMSIG(status));
}

}  // namespace

void play_in_workers(std::uint64_t first, std::uint64_t last, unsigned jobs, const PlaySeed& play,
                     const std::function<void(std::uint64_t, const Outcome&)>& take) {
    std::vector<Worker> workers;
    for (std::uint64_t offset = 0; offset < jobs && offset <= last - first; ++offset) {
        start(workers.emplace_back(Worker{first + offset, (last - first - offset) / jobs + 1}), jobs, play);
    }
    const auto serve = [&](Worker& worker) {
        Outcome outcome;
        const bool has_ended = !carry(worker.pipe, outcome, read);
        if (has_ended) outcome = {};
        // The last seed answers for what a sanitizer finds at the exit.
        const std::string end = --worker.seeds_left == 0 || has_ended ? reap(worker) : "";
        if (has_ended || !end.empty())
            outcome.violations.push_back({.message = end.empty() ? "it ended its process" : end});
        take(worker.seed, outcome);
        worker.seed += jobs;
        if (has_ended && worker.seeds_left > 0) start(worker, jobs, play);
    };
    while (!workers.empty()) {
        std::vector<pollfd> pipes;
        pipes.reserve(workers.size());
        for (const Worker& worker : workers) pipes.push_back({.fd = worker.pipe, .events = POLLIN});
        poll(pipes.data(), pipes.size(), -1);
        for (std::size_t i = 0; i < workers.size(); ++i) {
            if (pipes[i].revents != 0) serve(workers[i]);
        }
        std::erase_if(workers, [](const Worker& worker) { return worker.seeds_left == 0; });
    }
}

}  // namespace sim
