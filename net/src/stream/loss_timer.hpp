#pragma once

#include <sheaf/net/detail/net_time.hpp>

namespace sheaf::detail {

/// Estimates the round trip and the reordering of a connection, and from them how long to wait for an ack.
class LossTimer {
public:
    void on_round_trip(NetTime sample);
    /// A packet was acked `age` after it was sent, and after a later packet had been acked.
    void on_reordered(NetTime age);
    void back_off();
    void end_back_off() { back_off_ = 1; }

    /// The age at which a packet is lost if a later one has been acked.
    [[nodiscard]] NetTime reordering_timeout() const;
    /// The age at which a packet is lost in any case.
    [[nodiscard]] NetTime loss_timeout() const;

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
