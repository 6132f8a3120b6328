#pragma once

#include <sheaf/net/detail/net_time.hpp>

namespace sheaf::detail {

/// Finds a queue that overflows before it has caused any telling delay. Random loss strikes all packets alike, while a
/// shallow queue spares the *reference* packets: those that lead a tick's burst, at a rate that the path has carried.
class OverflowDetector {
public:
    void count(bool is_reference, bool acked);
    /// Lets old fates fade. Those of reference packets last longer if `remember_reference` is set.
    void age(NetTime elapsed, bool remember_reference);
    void forget_others() { others_ = {}; }

    /// That the other packets are lost more often than the reference packets, as the logarithm of a likelihood ratio.
    [[nodiscard]] double evidence() const;
    /// The fraction of reference packets that are lost.
    [[nodiscard]] double random_loss() const { return reference_.loss(); }
    /// The fraction of all packets that are lost. A few fates alone leave it low.
    [[nodiscard]] double sustained_loss() const;

private:
    struct Tally {
        double acked = 0;
        double lost = 0;

        [[nodiscard]] double loss() const { return lost > 0 ? lost / (acked + lost) : 0; }
        /// Of these fates, if each was a loss with the chance `loss()`.
        [[nodiscard]] double log_likelihood() const;
        void fade(NetTime elapsed, NetTime memory);
    };

    Tally reference_;
    Tally others_;
    Tally all_;
};

}  // namespace sheaf::detail
