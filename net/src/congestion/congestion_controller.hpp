#pragma once

#include <sheaf/net/detail/net_time.hpp>

#include "congestion/delay_estimator.hpp"
#include "congestion/overflow_detector.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>

namespace sheaf::detail {

/// Finds the rate at which one direction of a connection builds no queue. docs/congestion.md explains how.
class CongestionController {
public:
    /// When one packet left, by the sender's clock, and arrived, by the receiver's.
    struct Timing {
        NetTime sent_at{};
        NetTime arrived_at{};
        std::size_t bytes = 0;

        [[nodiscard]] NetTime delay() const { return arrived_at - sent_at; }
    };

    /// Returns whether it is a reference packet (see `OverflowDetector`). Pass that back to `on_acked_or_lost`.
    bool on_sent(std::size_t bytes, NetTime now);
    /// Call it for each packet's first ack, even if the packet was declared lost.
    void on_delivered(std::size_t bytes) { delivered_ += static_cast<double>(bytes); }
    /// Call it for the newest packet of an ack, after `on_delivered` for all of that ack's packets.
    void on_timing(const Timing& timing, NetTime now);
    void on_acked_or_lost(NetTime sent_at, bool is_reference, bool acked);
    /// Call it once a tick. `silence` is how long packets have been sent with none acked.
    void update(NetTime now, NetTime round_trip, NetTime silence);

    /// In bytes a second. Infinite until congestion is seen.
    [[nodiscard]] double limit() const { return std::min(breaker_limit_.value_or(unlimited), probe_.rate); }

private:
    static constexpr double unlimited = std::numeric_limits<double>::infinity();

    /// The bytes that had been delivered by a time on the receiver's clock.
    struct DeliverySample {
        NetTime at{};
        double delivered = 0;
    };

    /// The state of probing for a higher rate. A drain that proves to be a false alarm restores it.
    struct Probe {
        double rate = unlimited;
        double capacity = unlimited;  ///< As measured at the last congestion.
        NetTime age{};                ///< Since that congestion.
        NetTime underused_for{};
    };

    /// Consecutive delay samples above the threshold.
    struct Streak {
        DeliverySample start;
        int count = 0;
    };

    /// The state of draining, from the cut in the rate until the queue is gone.
    struct Drain {
        Probe before;
        NetTime cut_at{};
        DeliverySample start;  ///< When the standing queue began.
        bool is_doubtful = false;
        double capacity = 0;  ///< Measured on the packets from before the cut.
        // The least delay of the packets that were sent in this period, and in the last.
        std::optional<NetTime> period_start{};
        NetTime least_delay = NetTime::max();
        NetTime least_delay_before = NetTime::max();
    };

    void record_delivery(NetTime arrived_at);
    [[nodiscard]] double delivery_rate_since(const DeliverySample& mark) const;
    [[nodiscard]] NetTime queue_threshold(std::size_t packet_bytes) const;

    void watch_for_queue(NetTime queue, NetTime threshold, NetTime now);
    void continue_drain(const Timing& timing, NetTime queue, NetTime threshold, NetTime now);
    void set_drain_rate(NetTime queue);
    /// Whether a whole period of draining has left the delay as it was.
    bool is_delay_unmoved(const Timing& timing);
    void undo_drain(NetTime now);
    void start_probe(double capacity, NetTime now);
    void grow(NetTime elapsed, NetTime round_trip);

    DelayEstimator delay_;
    OverflowDetector overflow_;
    Probe probe_;
    std::optional<Streak> streak_;
    bool is_queue_near_ = false;  ///< The last delay was close to the threshold, or above it.
    std::optional<Drain> drain_;
    std::optional<double> breaker_limit_;  ///< The circuit breaker's limit, while almost nothing gets through.

    double delivered_ = 0;
    DeliverySample latest_;
    // The older of the two is between one and two delivery windows behind the latest.
    std::optional<DeliverySample> newer_sample_;
    DeliverySample older_sample_;
    double earlier_delivery_rate_ = 0;

    double sent_since_update_ = 0;
    double send_rate_ = 0;
    NetTime last_sent_ = NetTime::min();
    NetTime ignore_loss_before_ = NetTime::min();  ///< Earlier packets were sent at an obsolete rate.
    NetTime lossy_for_{};
    bool has_new_loss_ = false;
    std::optional<NetTime> last_update_;
    NetTime tick_interval_{1.0 / 30};
};

}  // namespace sheaf::detail
