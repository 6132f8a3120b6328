#include <sheaf/net/detail/send_budget.hpp>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <stdexcept>

namespace sheaf::detail {
namespace {

/// Unlimited in practice, and low enough for the token count to fit an integer.
constexpr double highest_rate = 1e12;

}  // namespace

SendBudget::SendBudget(double bytes_per_second) {
    set_rate(bytes_per_second);
}

void SendBudget::set_rate(double bytes_per_second) {
    if (std::isnan(bytes_per_second) || bytes_per_second <= 0) {
        throw std::invalid_argument("SendBudget: the rate must be positive");
    }
    rate_ = std::min(bytes_per_second, highest_rate);
}

void SendBudget::refill(NetTime now, double congestion_limit) {
    assert(congestion_limit > 0);
    congestion_limit_ = congestion_limit;
    const NetTime elapsed = last_refill_ ? now - *last_refill_ : usual_interval_;
    if (elapsed <= NetTime::zero()) return;
    last_refill_ = now;

    const double burst = std::max<double>(largest_packet_limit, 2 * current_rate() * usual_interval_.count());
    tokens_ = std::min({tokens_ + (current_rate() * elapsed.count()), burst, ceiling_});
    // One long tick must not allow a large burst, so it moves the average interval only a little.
    usual_interval_ += (std::min({elapsed, 3 * usual_interval_, NetTime{1.0}}) - usual_interval_) / 4;
}

}  // namespace sheaf::detail
