#pragma once

#include <sheaf/core/base/time.hpp>

#include <cstdint>

namespace sheaf::detail {

/// Where one side stands in the server's ticks. Tick N is the state after N ticks, and a moment may lie between two.
/// The authority counts them, a replay is told them, and a client estimates them from when its packets arrive.
class ServerClock {
public:
    /// How far back values are kept.
    static constexpr Seconds history{1};

    void set_interval(Seconds interval) { interval_ = interval; }
    Seconds interval() const { return interval_; }
    double ticks_in(Seconds time) const { return time / interval_; }

    // For the authority and for replays.
    void set_tick(double tick) { heard_ = newest_ = blended_ = tick; }
    /// From 0 to 1: how far the view has got from the last tick but one to the last.
    void set_share(double share) { share_ = share; }
    double share() const { return share_; }

    // For a client.
    void hear(double tick);
    void set_round_trip(Seconds round_trip) { round_trip_ = round_trip; }
    void advance(Seconds delta);
    bool is_estimate() const { return arrivals_ > 0; }
    /// Whether the newest tick is too far from the estimate to be jitter, so that the estimate starts again.
    bool is_surprised() const;

    /// The tick of the values that are arriving, and the latest of those.
    double heard() const { return heard_; }
    double newest() const { return newest_; }
    /// The moment to draw.
    double view() const { return is_estimate() ? view_ : newest_ - 1 + share_; }
    Seconds server_time() const { return interval_ * (is_estimate() ? now_ : newest_); }

private:
    void blend_arrival();
    void start_again();
    double view_goal() const;
    double now_goal() const { return arriving_ + ticks_in(round_trip_) / 2; }

    Seconds interval_{1.0 / 30};
    Seconds round_trip_{0};
    double heard_ = 0;
    double newest_ = 0;
    double share_ = 1;

    double blended_ = 0;   ///< The newest tick that the estimate has taken in.
    double arriving_ = 0;  ///< The tick that would arrive now, were there no jitter.
    double jitter_ = 0;    ///< The mean distance of arrivals from that.
    std::uint64_t arrivals_ = 0;
    double view_ = 0;
    double now_ = 0;
};

/// The whole number nearest to `near` that has these low bits.
double unwrap(std::uint16_t low_bits, double near);
std::uint16_t low_bits_of(double number);

}  // namespace sheaf::detail
