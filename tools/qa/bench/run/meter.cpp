#include "run/meter.hpp"

#include "run/allocation_tally.hpp"
#include "run/socket_tally.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <ctime>

namespace sheaf::bench {
namespace {

double cpu_ms_on(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

Usage usage_so_far() {
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    return {.wall_ms = wall_ms(),
            .cpu_ms = process_cpu_ms(),
            .thread_cpu_ms = cpu_ms_on(CLOCK_THREAD_CPUTIME_ID),
            .traffic = socket_traffic(),
            .allocations = allocations_so_far(),
            .peak_rss_mib = static_cast<double>(used.ru_maxrss) / 1024};
}

Flow operator-(const Flow& later, const Flow& earlier) {
    return {later.datagrams - earlier.datagrams, later.bytes - earlier.bytes};
}

}  // namespace

double wall_ms() {
    return std::chrono::duration<double, std::milli>(Clock::now().time_since_epoch()).count();
}

double percentile(std::span<double> values, std::size_t percent) {
    std::ranges::sort(values);
    return values[(values.size() * percent + 99) / 100 - 1];
}

double process_cpu_ms() {
    return cpu_ms_on(CLOCK_PROCESS_CPUTIME_ID);
}

Meter::Meter(std::uint32_t expected_ticks) {
    tick_times_.reserve(expected_ticks);
    start_ = usage_so_far();
}

void Meter::time_tick(const std::function<void()>& tick) {
    const double cpu_before = process_cpu_ms();
    const double wall_before = wall_ms();
    tick();
    tick_times_.push_back(wall_ms() - wall_before);
    tick_cpu_ms_ += process_cpu_ms() - cpu_before;
}

Usage Meter::read() {
    const Usage now = usage_so_far();
    return {.ticks = static_cast<std::uint32_t>(tick_times_.size()),
            .wall_ms = now.wall_ms - start_.wall_ms,
            .cpu_ms = now.cpu_ms - start_.cpu_ms,
            .thread_cpu_ms = now.thread_cpu_ms - start_.thread_cpu_ms,
            .tick_cpu_ms = tick_cpu_ms_,
            .median_tick_ms = percentile(tick_times_, 50),
            .p99_tick_ms = percentile(tick_times_, 99),
            .traffic = {now.traffic.sent - start_.traffic.sent, now.traffic.received - start_.traffic.received},
            .allocations = now.allocations - start_.allocations,
            .peak_rss_mib = now.peak_rss_mib};
}

}  // namespace sheaf::bench
