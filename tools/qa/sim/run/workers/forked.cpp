#include "run/workers.hpp"

#include "system/process.hpp"

#include <poll.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sim {
namespace {

using PlaySeed = std::function<Outcome(std::uint64_t)>;

constexpr long most_cpu_seconds = 300;

/// A child process that plays every `stride`th seed and writes each outcome to a pipe. If it dies, the first seed
/// without an outcome is the one that killed it.
struct Worker {
    std::uint64_t seed = 0;
    std::uint64_t seeds_left = 0;
    sheaf::qa::Descriptor pipe{-1};
    std::unique_ptr<sheaf::qa::Process> process;
};

/// Moves an outcome through a pipe in either direction: `transfer` is `read` or `write`.
template <class Transfer>
bool transfer_outcome(int pipe, Outcome& outcome, Transfer transfer) {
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

[[noreturn]] void play_seeds(const Worker& worker, std::uint64_t stride, const PlaySeed& play, int pipe) {
    for (std::uint64_t i = 0; i < worker.seeds_left; ++i) {
        const itimerval limit{.it_value = {.tv_sec = most_cpu_seconds}};
        setitimer(ITIMER_VIRTUAL, &limit, nullptr);
        Outcome outcome = play(worker.seed + i * stride);
        if (!transfer_outcome(pipe, outcome, write)) break;
    }
    // A normal exit, so that LeakSanitizer runs.
    std::exit(0);
}

void start(Worker& worker, std::uint64_t stride, const PlaySeed& play) {
    sheaf::qa::StreamEnds pipe = sheaf::qa::make_output_pipe();
    worker.process =
        std::make_unique<sheaf::qa::Process>([&]() -> int { play_seeds(worker, stride, play, pipe.child.get()); });
    worker.pipe = std::move(pipe.parent);
}

/// Waits for the worker's process to end. Returns how it failed, if it did.
std::optional<std::string> wait_for_failure(const Worker& worker) {
    const int status = worker.process->wait();
    if (status == 0) return std::nullopt;
    if (status == -SIGVTALRM) return "it hung for " + std::to_string(most_cpu_seconds) + " s of CPU time";
    return "it crashed: " + sheaf::qa::describe_exit(status);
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
        const bool has_ended = !transfer_outcome(worker.pipe.get(), outcome, read);
        if (has_ended) outcome = {};
        // A failure at exit, such as a leak that a sanitizer finds, is reported for the worker's last seed.
        if (--worker.seeds_left == 0 || has_ended) {
            const std::optional<std::string> failure = wait_for_failure(worker);
            if (has_ended || failure)
                outcome.violations.push_back({.message = failure.value_or("it ended its process")});
        }
        take(worker.seed, outcome);
        worker.seed += jobs;
        if (has_ended && worker.seeds_left > 0) start(worker, jobs, play);
    };
    while (!workers.empty()) {
        std::vector<pollfd> pipes;
        pipes.reserve(workers.size());
        for (const Worker& worker : workers) pipes.push_back({.fd = worker.pipe.get(), .events = POLLIN});
        poll(pipes.data(), pipes.size(), -1);
        for (std::size_t i = 0; i < workers.size(); ++i) {
            if (pipes[i].revents != 0) serve(workers[i]);
        }
        std::erase_if(workers, [](const Worker& worker) { return worker.seeds_left == 0; });
    }
}

}  // namespace sim
