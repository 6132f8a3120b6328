#pragma once

#include <sheaf/net/detail/net_time.hpp>

#include <algorithm>
#include <cstddef>

namespace sheaf::detail {

/// Splits one-way delays into the path's base delay, its jitter, and the time spent in a queue. The delays may all be
/// off by the same amount, since the two sides' clocks differ.
class DelayEstimator {
public:
    /// Gives how far the delay of a packet of `bytes` is above the base delay.
    NetTime add(NetTime delay, std::size_t bytes, NetTime now);
    /// Learns from the step between the last two delays. Not while a queue is being drained.
    void learn_jitter();
    /// Takes `delay` for the base delay of a path that has become longer.
    void rebase(NetTime delay, NetTime now);

    /// The size of the packet that had the base delay, which includes the time to carry that many bytes.
    [[nodiscard]] std::size_t base_bytes() const { return std::min(least_, least_before_).bytes; }
    /// The mean step from one delay to the next, judged by the steps down, since a growing queue makes none of those.
    [[nodiscard]] NetTime jitter() const { return jitter_; }

private:
    struct Sample {
        NetTime delay = NetTime::max();
        std::size_t bytes = 0;

        friend bool operator<(const Sample& a, const Sample& b) { return a.delay < b.delay; }
    };

    // The base delay is the least in this period and the last, so it follows clocks that drift apart.
    Sample least_;
    Sample least_before_;
    NetTime period_start_{};
    Sample latest_;
    NetTime step_down_{};
    NetTime jitter_{};
};

}  // namespace sheaf::detail
