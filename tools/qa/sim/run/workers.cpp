#include "run/workers.hpp"

#include <sheaf/testing/detail/workers.hpp>

#include <cstring>
#include <string>
#include <type_traits>

namespace sim {
namespace {

namespace simulation = sheaf::detail::simulation;

constexpr int most_cpu_seconds = 300;

// An outcome travels as one message for each of its parts.

template <class Part>
void send_part(const Part& part, const simulation::SendMessage& send) {
    static_assert(std::is_trivially_copyable_v<Part>);
    send({reinterpret_cast<const char*>(&part), sizeof part});
}

template <class Part>
void read_part(const std::string& message, Part& part) {
    std::memcpy(static_cast<void*>(&part), message.data(), sizeof part);
}

void send_outcome(const Outcome& outcome, const simulation::SendMessage& send) {
    send_part(outcome.tally, send);
    send_part(outcome.wire_digest, send);
    for (const auto& [promise, tick, message] : outcome.violations) {
        send_part(promise, send);
        send_part(tick, send);
        send(message);
    }
}

Outcome read_outcome(const simulation::WorkerReport& report) {
    const std::vector<std::string>& messages = report.messages;
    Outcome outcome;
    if (messages.size() >= 2) {
        read_part(messages[0], outcome.tally);
        read_part(messages[1], outcome.wire_digest);
    }
    for (std::size_t i = 2; i + 2 < messages.size(); i += 3) {
        auto& [promise, tick, message] = outcome.violations.emplace_back();
        read_part(messages[i], promise);
        read_part(messages[i + 1], tick);
        message = messages[i + 2];
    }
    if (report.end == simulation::WorkerReport::End::hung)
        outcome.violations.push_back({.message = "it hung for " + std::to_string(most_cpu_seconds) + " s of CPU time"});
    if (report.end == simulation::WorkerReport::End::crashed)
        outcome.violations.push_back({.message = "it crashed: " + report.cause});
    return outcome;
}

}  // namespace

void play_in_workers(std::uint64_t first, std::uint64_t last, unsigned jobs,
                     const std::function<Outcome(std::uint64_t)>& play,
                     const std::function<void(std::uint64_t, const Outcome&)>& take) {
    simulation::run_in_workers(
        first, last, {simulation::Isolation::shared_process, jobs, sheaf::Seconds(most_cpu_seconds)},
        [&](std::uint64_t seed, const simulation::SendMessage& send) { send_outcome(play(seed), send); },
        [&](std::uint64_t seed, const simulation::WorkerReport& report) {
            take(seed, read_outcome(report));
            return true;
        });
}

}  // namespace sim
