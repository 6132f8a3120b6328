#include "run/class_runs.hpp"

#include "classes/class_match.hpp"
#include "run/meter.hpp"

#include <sheaf/os/os.hpp>

#include <fmt/format.h>
#include <sys/prctl.h>

#include <deque>
#include <stdexcept>

namespace sheaf::bench {
namespace {

/// Ticks that bring a row's memory back into the caches after the other rows' turns.
constexpr std::uint32_t ticks_before_each_run = 3;

double cpu_ms_as(const char* thread_name, const auto& work) {
    prctl(PR_SET_NAME, thread_name);
    const double before = process_cpu_ms();
    work();
    const double used = process_cpu_ms() - before;
    prctl(PR_SET_NAME, "sheaf-bench");
    return used;
}

ClassUsage play_row(ClassMatch& match, std::uint32_t ticks) {
    ClassUsage usage;
    const std::uint64_t bytes_before = match.match().server().counters().bytes_sent;
    for (; ticks > 0; --ticks) {
        if (os::stop_requested()) throw std::runtime_error("interrupted");
        usage.server_cpu_ms += cpu_ms_as("server", [&] { match.tick_server(); });
        usage.client_cpu_ms += cpu_ms_as("clients", [&] { match.tick_clients(); });
    }
    usage.bytes = match.match().server().counters().bytes_sent - bytes_before;
    return usage;
}

}  // namespace

std::vector<ClassResult> run_classes(const Plan& plan, std::span<const ClassRow> rows, Progress progress) {
    std::vector<ClassResult> results;
    std::deque<ClassMatch> matches;
    for (const ClassRow& row : rows) {
        progress.show(fmt::format("preparing {}", row.name));
        results.push_back({row});
        play_row(matches.emplace_back(row), plan.warm_up_ticks);
    }
    for (std::uint32_t repeat = 0; repeat < plan.repeats; ++repeat) {
        progress.show("measuring", repeat, plan.repeats);
        for (std::size_t row = 0; row < rows.size(); ++row) {
            play_row(matches[row], ticks_before_each_run);
            results[row].runs.push_back(play_row(matches[row], plan.ticks));
        }
    }
    progress.show("checking the clients");
    for (std::size_t row = 0; row < rows.size(); ++row) results[row].fault = matches[row].find_fault().value_or("");
    return results;
}

}  // namespace sheaf::bench
