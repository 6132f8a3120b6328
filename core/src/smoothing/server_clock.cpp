#include "smoothing/server_clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sheaf::detail {
namespace {

/// One tick to have two values to blend, and one to bridge a lost packet.
constexpr double least_delay_ticks = 2;
constexpr double delay_per_jitter = 2.5;
constexpr Seconds most_jitter_delay{0.3};
constexpr double delay_per_gap = 1.5;
constexpr Seconds most_gap_delay{0.6};
/// A larger arrival error is not jitter but a paused server or a new route, and resets the estimate.
constexpr Seconds max_arrival_error{0.25};
constexpr Seconds averaging_time{1};
constexpr Seconds slewing_time{0.5};
constexpr double fastest_slew = 0.1;
constexpr double sixteen_bits = 65536;

}  // namespace

void ServerClock::receive_tick(double tick) {
    received_ = tick;
    newest_ = std::max(newest_, tick);
}

double ServerClock::view_goal() const {
    const double for_gaps =
        std::clamp(delay_per_gap * usual_gap_ - 1 - least_delay_ticks, 0.0, ticks_in(most_gap_delay));
    return arriving_ - least_delay_ticks - for_gaps - std::min(delay_per_jitter * jitter_, ticks_in(most_jitter_delay));
}

bool ServerClock::needs_reset() const {
    return !is_estimate() || std::abs(newest_ - arriving_) > ticks_in(max_arrival_error) + 1 + 2 * jitter_;
}

void ServerClock::blend_gap() {
    const double gap = std::min(std::exchange(widest_gap_, 0), history());
    if (gap > 0) gap_seen_at_ = newest_;
    // A starved connection has ticks in which no moving value arrives at all.
    if (gap <= 0 && newest_ - gap_seen_at_ < history()) return;
    // One black-out must not count for much.
    constexpr double most_weight = 0.1;
    usual_gap_ +=
        (std::max(gap, 1.0) - usual_gap_) * std::min(most_weight, (newest_ - blended_) / ticks_in(averaging_time));
}

void ServerClock::blend_arrival() {
    const double error = newest_ - arriving_;
    // The first arrivals get a higher weight, and so does one after a long gap.
    const double weight =
        std::min(0.5, std::max(1 / static_cast<double>(++arrivals_), (newest_ - blended_) / ticks_in(averaging_time)));
    arriving_ += error * weight;
    jitter_ += (std::abs(error) - jitter_) * weight;
    blended_ = newest_;
}

void ServerClock::reset() {
    arrivals_ = 1;
    arriving_ = newest_;
    // Do not move the view back over ticks that have already been drawn.
    view_ = std::max(view_goal(), std::min(view_, blended_));
    now_ = now_goal();
    blended_ = newest_;
}

void ServerClock::advance(Seconds delta) {
    const double elapsed = ticks_in(delta);
    arriving_ += elapsed;
    view_ += elapsed;
    now_ += elapsed;
    if (newest_ > blended_) {
        if (needs_reset()) return reset();
        blend_gap();
        blend_arrival();
    }

    const auto slew = [&](double& moment, double goal) {
        const double wanted = (goal - moment) * std::min(delta / slewing_time, 1.0);
        moment += std::clamp(wanted, -fastest_slew * elapsed, fastest_slew * elapsed);
    };
    slew(view_, view_goal());
    slew(now_, now_goal());
}

double unwrap(std::uint16_t low_bits, double estimate) {
    const double whole = std::round(estimate);
    return whole + std::remainder(low_bits - whole, sixteen_bits);
}

std::uint16_t low_bits_of(double number) {
    return static_cast<std::uint16_t>(static_cast<std::int32_t>(std::fmod(std::round(number), sixteen_bits)));
}

}  // namespace sheaf::detail
