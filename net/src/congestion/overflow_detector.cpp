#include "congestion/overflow_detector.hpp"

#include <algorithm>
#include <cmath>

namespace sheaf::detail {
namespace {

constexpr NetTime short_memory{1.0};
constexpr NetTime sustained_memory{2.0};
constexpr NetTime long_memory{8.0};
// Where there are hardly any reference packets, or they are lost too, these two still find a flood.
constexpr double presumed_acks = 3;
constexpr double most_losses_per_ack = 2;
/// Less than this many fates count as none, which also keeps the tallies from becoming denormal.
constexpr double negligible_fates = 0.01;

}  // namespace

double OverflowDetector::Tally::log_likelihood() const {
    if (acked == 0 || lost == 0) return 0;
    return (lost * std::log(loss())) + (acked * std::log(1 - loss()));
}

void OverflowDetector::Tally::fade(NetTime elapsed, NetTime memory) {
    const double kept = memory / (memory + elapsed);
    for (double* fates : {&acked, &lost}) *fates = *fates > negligible_fates ? *fates * kept : 0;
}

void OverflowDetector::count(bool is_reference, bool acked) {
    Tally& tally = is_reference ? reference_ : others_;
    ++(acked ? tally.acked : tally.lost);
    ++(acked ? all_.acked : all_.lost);
}

void OverflowDetector::age(NetTime elapsed, bool remember_reference) {
    reference_.fade(elapsed, remember_reference ? long_memory : short_memory);
    others_.fade(elapsed, short_memory);
    all_.fade(elapsed, sustained_memory);
}

double OverflowDetector::sustained_loss() const {
    return all_.lost / (all_.lost + all_.acked + presumed_acks);
}

double OverflowDetector::evidence() const {
    const double acked = reference_.acked + presumed_acks;
    const Tally reference{.acked = acked, .lost = std::min(reference_.lost, acked * most_losses_per_ack)};
    if (others_.loss() <= reference.loss()) return 0;
    // A G-test: how much better two chances of loss explain the fates than one does.
    const Tally all{.acked = reference.acked + others_.acked, .lost = reference.lost + others_.lost};
    return reference.log_likelihood() + others_.log_likelihood() - all.log_likelihood();
}

}  // namespace sheaf::detail
