#pragma once

#include <sheaf/net/detail/net_time.hpp>

namespace sheaf::detail {

/// Detects a queue so shallow that it overflows before it adds measurable delay. Random loss hits all packets alike.
/// Overflow spares the *reference* packets: the first of each tick's burst, at a rate that the path is known to carry.
class OverflowDetector {
public:
    void count(bool is_reference, bool acked);
    /// Decays the counts. Those of reference packets last longer if `remember_reference` is set.
    void age(NetTime elapsed, bool remember_reference);
    void forget_others() { others_ = {}; }

    /// The log-likelihood ratio for the other packets being lost more often than the reference packets.
    [[nodiscard]] double evidence() const;
    /// The fraction of reference packets that are lost.
    [[nodiscard]] double random_loss() const { return reference_.loss(); }
    /// The fraction of all packets that are lost. It stays low while there are few samples.
    [[nodiscard]] double sustained_loss() const;

private:
    struct LossCounts {
        double acked = 0;
        double lost = 0;

        [[nodiscard]] double loss() const { return lost > 0 ? lost / (acked + lost) : 0; }
        /// The log-likelihood of these counts, if each packet is lost with the probability `loss()`.
        [[nodiscard]] double log_likelihood() const;
        void decay(NetTime elapsed, NetTime memory);
    };

    LossCounts reference_;
    LossCounts others_;
    LossCounts all_;
};

}  // namespace sheaf::detail
