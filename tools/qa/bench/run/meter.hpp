#pragma once

#include "run/plan.hpp"

#include <chrono>
#include <functional>
#include <span>
#include <vector>

namespace sheaf::bench {

using Clock = std::chrono::steady_clock;
inline constexpr Clock::duration tick_interval = Clock::duration(std::chrono::seconds(1)) / ticks_per_second;

/// This process's user and system time so far, over all threads.
double process_cpu_ms();
/// The time on a steady clock.
double wall_ms();
/// By nearest rank. It sorts `values`, which must not be empty.
double percentile(std::span<double> values, std::size_t percent);

/// Measures a server from now on. Use it on the thread that ticks.
class Meter {
public:
    explicit Meter(std::uint32_t expected_ticks);

    void time_tick(const std::function<void()>& tick);
    /// It needs at least one tick.
    Usage read();

private:
    std::vector<double> tick_times_;
    double tick_cpu_ms_ = 0;
    Usage start_;
};

}  // namespace sheaf::bench
