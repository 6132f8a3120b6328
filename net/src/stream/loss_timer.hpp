#pragma once

#include <sheaf/net/detail/net_time.hpp>

namespace sheaf::detail {

/// Learns a link's round trip and reordering, and says how long to wait for an ack.
class LossTimer {
public:
    void on_round_trip(NetTime sample);
    /// A packet was acked `age` after it left, later than one sent after it.
    void on_reordered(NetTime age);
    void back_off();
    void end_back_off() { back_off_ = 1; }

    /// The age at which a packet is lost if a later one has been acked.
    [[nodiscard]] NetTime overtaken_limit() const;
    /// The age at which a packet is lost in any case.
    [[nodiscard]] NetTime time_out() const;

    /// Zero before the first sample.
    [[nodiscard]] NetTime round_trip() const { return measured_ ? smoothed_ : NetTime::zero(); }

private:
    NetTime smoothed_{0.1};
    NetTime latest_{0.1};
    NetTime deviation_{0.05};
    NetTime reordering_{};
    double back_off_ = 1;
    bool measured_ = false;
};

}  // namespace sheaf::detail
