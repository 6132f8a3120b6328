#pragma once

#include <sheaf/net/detail/net_time.hpp>

#include <algorithm>
#include <cstddef>

namespace sheaf::detail {

/// Splits one-way delays into the path's base delay, its jitter, and the time spent in a queue. The delays may all be
/// off by the same amount, since the two sides' clocks differ.
class DelayEstimator {
public:
    /// Returns how far the delay of a packet of `bytes` is above the base delay.
    NetTime add(NetTime delay, std::size_t bytes, NetTime now);
    /// Updates the jitter from the step between the last two delays. Do not call it while a queue is being drained.
    void learn_jitter();
    /// Makes `delay` the new base delay, because the path has become longer.
    void rebase(NetTime delay, NetTime now);

    /// The size of the packet that had the base delay, which includes the time to carry that many bytes.
    [[nodiscard]] std::size_t base_bytes() const { return std::min(least_, least_before_).bytes; }
    /// The mean step between consecutive delays. Only downward steps are measured, so a growing queue adds nothing.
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
