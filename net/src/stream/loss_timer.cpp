#include "stream/loss_timer.hpp"

#include <algorithm>

namespace sheaf::detail {
namespace {

/// A peer acks once a tick, and its ticks may be as slow as 10 Hz.
constexpr NetTime max_ack_delay{0.12};
constexpr NetTime least_reordering{0.002};

// These caps keep one outlier from slowing loss detection for long.
constexpr NetTime longest_sample{5.0};
constexpr NetTime most_reordering{0.25};
constexpr NetTime widest_margin{1.0};

// The back-off is mild, so that under heavy loss a resend gets many tries before the ack time-out ends the connection.
constexpr double back_off_step = 1.5;
constexpr double most_back_off = 3;

}  // namespace

void LossTimer::on_round_trip(NetTime sample) {
    latest_ = std::clamp(sample, NetTime::zero(), longest_sample);
    if (measured_) {
        deviation_ += (std::chrono::abs(latest_ - smoothed_) - deviation_) / 4;
        smoothed_ += (latest_ - smoothed_) / 8;
    } else {
        smoothed_ = latest_;
        deviation_ = latest_ / 2;
        measured_ = true;
    }
    reordering_ *= 0.99;
}

void LossTimer::on_reordered(NetTime age) {
    reordering_ = std::max(reordering_, std::min((age - smoothed_) * 1.25, most_reordering));
}

void LossTimer::back_off() {
    back_off_ = std::min(back_off_ * back_off_step, most_back_off);
}

NetTime LossTimer::reordering_timeout() const {
    return (std::max(smoothed_, latest_) * 1.125) + std::max(reordering_, least_reordering);
}

NetTime LossTimer::loss_timeout() const {
    const NetTime margin = std::min(std::max(4 * deviation_, reordering_), widest_margin);
    return (smoothed_ + margin + max_ack_delay) * back_off_;
}

}  // namespace sheaf::detail
