#include "congestion/overflow_detector.hpp"

#include <algorithm>
#include <cmath>

namespace sheaf::detail {
namespace {

constexpr NetTime short_memory{1.0};
constexpr NetTime sustained_memory{2.0};
constexpr NetTime long_memory{8.0};
// This prior and this cap let the test detect overflow even if reference packets are rare, or are lost too.
constexpr double presumed_acks = 3;
constexpr double most_losses_per_ack = 2;
/// A count below this becomes zero, which keeps it from decaying into a denormal.
constexpr double negligible_count = 0.01;

}  // namespace

double OverflowDetector::LossCounts::log_likelihood() const {
    if (acked == 0 || lost == 0) return 0;
    return (lost * std::log(loss())) + (acked * std::log(1 - loss()));
}

void OverflowDetector::LossCounts::decay(NetTime elapsed, NetTime memory) {
    const double kept = memory / (memory + elapsed);
    for (double* packets : {&acked, &lost}) *packets = *packets > negligible_count ? *packets * kept : 0;
}

void OverflowDetector::count(bool is_reference, bool acked) {
    LossCounts& counts = is_reference ? reference_ : others_;
    ++(acked ? counts.acked : counts.lost);
    ++(acked ? all_.acked : all_.lost);
}

void OverflowDetector::age(NetTime elapsed, bool remember_reference) {
    reference_.decay(elapsed, remember_reference ? long_memory : short_memory);
    others_.decay(elapsed, short_memory);
    all_.decay(elapsed, sustained_memory);
}

double OverflowDetector::sustained_loss() const {
    return all_.lost / (all_.lost + all_.acked + presumed_acks);
}

double OverflowDetector::evidence() const {
    const double acked = reference_.acked + presumed_acks;
    const LossCounts reference{.acked = acked, .lost = std::min(reference_.lost, acked * most_losses_per_ack)};
    if (others_.loss() <= reference.loss()) return 0;
    // A G-test: how much better two loss rates explain the counts than one does.
    const LossCounts all{.acked = reference.acked + others_.acked, .lost = reference.lost + others_.lost};
    return reference.log_likelihood() + others_.log_likelihood() - all.log_likelihood();
}

}  // namespace sheaf::detail
