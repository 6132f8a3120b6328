#include <sheaf/net/detail/send_budget.hpp>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace sheaf::detail {
namespace {

/// As good as unlimited, and keeps the tokens within an integer.
constexpr double highest_rate = 1e12;

// Random loss of 20% makes about one sample in a thousand heavy, and it takes two in a row to back off.
constexpr std::uint64_t fates_per_sample = 40;
constexpr NetTime shortest_sample{0.25};
constexpr double heavy_loss = 0.4;
constexpr double bearable_loss = 0.3;

constexpr double share_kept_on_loss = 0.7;
constexpr double share_regained = 0.1;
constexpr double lowest_share = 0.125;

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

void SendBudget::refill(NetTime now) {
    const NetTime elapsed = last_refill_ ? now - *last_refill_ : usual_interval_;
    if (elapsed <= NetTime::zero()) return;
    last_refill_ = now;

    const double burst = std::max<double>(largest_packet_limit, 2 * current_rate() * usual_interval_.count());
    tokens_ = std::min(tokens_ + (current_rate() * elapsed.count()), burst);
    // A hitch must not buy a flood, so one interval moves the usual one only a little.
    usual_interval_ += (std::min({elapsed, 3 * usual_interval_, NetTime{1.0}}) - usual_interval_) / 4;
}

void SendBudget::on_fate(bool acked, NetTime now) {
    if (sample_fates_++ == 0) sample_start_ = now;
    if (!acked) ++sample_losses_;
    if (sample_fates_ < fates_per_sample || now - sample_start_ < shortest_sample) return;

    const double loss = static_cast<double>(sample_losses_) / static_cast<double>(sample_fates_);
    const bool heavy = loss > heavy_loss;
    if (heavy && last_sample_was_heavy_) share_ = std::max(share_ * share_kept_on_loss, lowest_share);
    if (loss < bearable_loss) share_ = std::min(share_ + share_regained, 1.0);
    last_sample_was_heavy_ = heavy;
    sample_fates_ = 0;
    sample_losses_ = 0;
}

}  // namespace sheaf::detail
