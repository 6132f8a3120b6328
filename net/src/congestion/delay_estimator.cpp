#include "congestion/delay_estimator.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr NetTime base_delay_period{15.0};
constexpr double jitter_weight = 1.0 / 16;
/// Keeps one outlier from hiding a queue for long.
constexpr NetTime largest_jitter_step{0.1};

}  // namespace

NetTime DelayEstimator::add(NetTime delay, std::size_t bytes, NetTime now) {
    const bool is_first = latest_.delay == NetTime::max();
    step_down_ = is_first ? NetTime::zero() : std::clamp(latest_.delay - delay, NetTime::zero(), largest_jitter_step);
    latest_ = {.delay = delay, .bytes = bytes};
    if (is_first || now - period_start_ > base_delay_period) {
        least_before_ = std::exchange(least_, latest_);
        period_start_ = now;
    }
    least_ = std::min(least_, latest_);
    return delay - std::min(least_, least_before_).delay;
}

void DelayEstimator::learn_jitter() {
    // Only half of all steps go down, hence the factor of two.
    jitter_ += ((2 * step_down_) - jitter_) * jitter_weight;
}

void DelayEstimator::rebase(NetTime delay, NetTime now) {
    least_ = least_before_ = {.delay = delay, .bytes = latest_.bytes};
    period_start_ = now;
}

}  // namespace sheaf::detail
