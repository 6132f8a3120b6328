#pragma once

#include <sheaf/core/base/time.hpp>

#include <algorithm>
#include <cstdint>

namespace sheaf::detail {

/// One side's clock, in server ticks. Tick N is the state after N ticks, and a time may be fractional. The authority
/// counts ticks, a replay reads them, and a client estimates them from the arrival times of packets.
class ServerClock {
public:
    /// How many ticks back values are kept, and how far ahead a client predicts. A round trip takes a few ticks beyond
    /// the link's delay, so a slow tick rate gets more than the usual second.
    [[nodiscard]] double history() const { return std::max(16.0, ticks_in(Seconds(1))); }

    void set_interval(Seconds interval) { interval_ = interval; }
    Seconds interval() const { return interval_; }
    double ticks_in(Seconds time) const { return time / interval_; }

    // For the authority and for replays.
    void set_tick(double tick) { received_ = newest_ = blended_ = tick; }
    /// The view's position between the last two ticks, from 0 to 1.
    void set_fraction(double fraction) { fraction_ = fraction; }
    double fraction() const { return fraction_; }

    // For a client.
    void receive_tick(double tick);
    /// A moving value's update has come that many ticks after its last. The view keeps far enough behind to bridge such
    /// gaps.
    void note_update_gap(double ticks) { widest_gap_ = std::max(widest_gap_, ticks); }
    void set_round_trip(Seconds round_trip) { round_trip_ = round_trip; }
    [[nodiscard]] Seconds round_trip() const { return round_trip_; }
    void advance(Seconds delta);
    bool is_estimate() const { return arrivals_ > 0; }
    /// Whether the newest tick is too far from the estimate to be jitter. The estimate is then reset.
    bool needs_reset() const;

    /// The tick of the packet that is being applied, and the highest tick received.
    double received() const { return received_; }
    double newest() const { return newest_; }
    /// The time to draw, in ticks.
    double view() const { return is_estimate() ? view_ : newest_ - 1 + fraction_; }
    Seconds server_time() const { return interval_ * (is_estimate() ? now_ : newest_); }

private:
    void blend_arrival();
    void blend_gap();
    void reset();
    double view_goal() const;
    double now_goal() const { return arriving_ + ticks_in(round_trip_) / 2; }

    Seconds interval_{1.0 / 30};
    Seconds round_trip_{0};
    double received_ = 0;
    double newest_ = 0;
    double fraction_ = 1;

    double blended_ = 0;     ///< The newest tick that the estimate includes.
    double arriving_ = 0;    ///< The tick that would arrive now, were there no jitter.
    double jitter_ = 0;      ///< The mean absolute deviation of arrivals from `arriving_`.
    double widest_gap_ = 0;  ///< Since the last arrival was blended in.
    double usual_gap_ = 1;   ///< The running mean of those.
    double gap_seen_at_ = 0;
    std::uint64_t arrivals_ = 0;
    double view_ = 0;
    double now_ = 0;
};

/// The whole number nearest to `estimate` that has these low bits.
double unwrap(std::uint16_t low_bits, double estimate);
std::uint16_t low_bits_of(double number);

}  // namespace sheaf::detail
