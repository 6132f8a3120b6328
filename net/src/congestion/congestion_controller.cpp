#include "congestion/congestion_controller.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr double lowest_rate = 2000;
constexpr NetTime delivery_window{0.25};
constexpr NetTime send_rate_memory{0.3};
/// The longest tick. A longer gap between two updates is a stall.
constexpr NetTime longest_update_gap{1.0};

// A standing queue is declared once the delay has been above the threshold for this long, and for this many samples.
constexpr NetTime shortest_streak{0.09};
constexpr int fewest_in_streak = 3;
// Both are multiplied by a caution factor, which is higher if nothing else suggests congestion, and grows with jitter.
constexpr double caution_in_doubt = 4;
constexpr NetTime jitter_per_caution{0.012};
constexpr double share_delivered_in_flood = 0.35;
constexpr double near_capacity = 0.75;
constexpr NetTime least_burst_time{0.025};
constexpr NetTime queue_margin{0.008};
constexpr double jitter_margin = 1.5;

// A drain aims to empty the queue within `drain_time`, at a share of the delivery rate that is within these two.
constexpr NetTime drain_time{0.4};
constexpr double least_drain_share = 0.2;
constexpr double most_drain_share = 0.75;
/// Draining shortens a real queue by over 60 ms in one period, so a change below `least_drain_effect` is noise.
constexpr NetTime drain_period{0.25};
constexpr NetTime least_drain_effect{0.025};

// After congestion the rate starts below the capacity and creeps up, so the queue is empty most of the time. If it
// meets no congestion in `gentle_time`, the path has become wider, and the growth itself doubles every
// `growth_doubling`.
constexpr double share_after_congestion = 0.85;
constexpr double gentle_growth = 0.05;
constexpr NetTime gentle_time{5.0};
constexpr NetTime unconfirmed_gentle_time{0.4};
constexpr NetTime growth_doubling{0.4};
/// The rate grows by at most this share in the time that it takes to notice a new queue.
constexpr double most_growth_unseen = 0.4;
constexpr NetTime time_to_notice{0.2};

/// A sender that uses less than this share of its rate is application-limited, and the rate does not grow.
constexpr double share_in_use = 0.6;
constexpr NetTime limit_memory{30.0};
/// Below this share of the capacity, the packet that leads a burst finds the queue empty.
constexpr double reference_share = 0.97;
constexpr double most_random_loss = 0.5;
// Chance alone gives this much evidence in about one of 10,000 independent tests, and the second in one of 250.
constexpr double evidence_of_overflow = 7;
constexpr double evidence_above_capacity = 3.5;

// The circuit breaker trips on silence, or on more loss than any working path has.
constexpr double loss_that_trips = 0.62;
constexpr double loss_that_resets = 0.5;
constexpr NetTime longest_heavy_loss{1.0};
constexpr NetTime longest_silence{1.0};
constexpr double share_when_tripped = 0.125;

}  // namespace

bool CongestionController::on_sent(std::size_t bytes, NetTime now) {
    sent_since_update_ += static_cast<double>(bytes);
    const bool leads_burst = std::exchange(last_sent_, now) != now;
    return leads_burst && std::min(send_rate_, probe_.rate) < reference_share * probe_.capacity;
}

void CongestionController::on_acked_or_lost(NetTime sent_at, bool is_reference, bool acked) {
    if (drain_ || sent_at < ignore_loss_before_) return;
    overflow_.count(is_reference, acked);
    has_new_loss_ = has_new_loss_ || !acked;
}

void CongestionController::on_timing(const Timing& timing, NetTime now) {
    record_delivery(timing.arrived_at);
    const NetTime queue = delay_.add(timing.delay(), timing.bytes, now);
    const NetTime threshold = queue_threshold(timing.bytes);
    if (drain_) {
        continue_drain(timing, queue, threshold, now);
    } else {
        watch_for_queue(queue, threshold, now);
    }
}

void CongestionController::record_delivery(NetTime arrived_at) {
    latest_ = {.at = arrived_at, .delivered = delivered_};
    if (!newer_sample_) newer_sample_ = older_sample_ = latest_;
    if (arrived_at - newer_sample_->at < delivery_window) return;
    earlier_delivery_rate_ = delivery_rate_since(older_sample_);
    older_sample_ = *std::exchange(newer_sample_, latest_);
}

double CongestionController::delivery_rate_since(const DeliverySample& mark) const {
    return (latest_.delivered - mark.delivered) / std::max(latest_.at - mark.at, least_burst_time).count();
}

// Even with no standing queue, a packet waits for the rest of its tick's burst, or for its own bytes on a slow link.
NetTime CongestionController::queue_threshold(std::size_t packet_bytes) const {
    const NetTime own_time{static_cast<double>(packet_bytes - std::min(packet_bytes, delay_.base_bytes())) /
                           std::max(probe_.capacity, lowest_rate)};
    return std::max({tick_interval_, own_time, least_burst_time}) +
           std::max(queue_margin, jitter_margin * delay_.jitter());
}

void CongestionController::watch_for_queue(NetTime queue, NetTime threshold, NetTime now) {
    delay_.learn_jitter();
    is_queue_near_ = queue > near_capacity * threshold;
    if (queue <= threshold) return streak_.reset();
    if (!streak_) streak_ = Streak{.start = latest_};
    // A sender that is far from any known limit, and whose packets get through, has more likely met a spell of jitter.
    const bool is_likely = queue > 3 * threshold || send_rate_ > near_capacity * probe_.capacity ||
                           delivery_rate_since(streak_->start) < share_delivered_in_flood * send_rate_;
    const bool is_doubtful = !is_likely || send_rate_ < 2 * lowest_rate;
    const double caution = (is_doubtful ? caution_in_doubt : 1) + (delay_.jitter() / jitter_per_caution);
    if (++streak_->count < std::floor(caution * fewest_in_streak) ||
        latest_.at - streak_->start.at < caution * shortest_streak)
        return;

    drain_ = Drain{.before = probe_, .cut_at = now, .start = streak_->start, .is_doubtful = is_doubtful};
    streak_.reset();
    set_drain_rate(queue);
}

void CongestionController::continue_drain(const Timing& timing, NetTime queue, NetTime threshold, NetTime now) {
    assert(drain_);
    if (timing.sent_at < drain_->cut_at) {
        // A false alarm: the delay fell before the cut could have had any effect.
        if (queue <= threshold / 2) return undo_drain(now);
    } else {
        if (drain_->capacity == 0) {
            drain_->capacity = std::max(delivery_rate_since(drain_->start), delivery_rate_since(older_sample_));
        }
        if (queue <= threshold) {
            // Jitter may have hidden a longer path. The next delays, with the queue empty, show the base delay anew.
            if (drain_->is_doubtful || delay_.jitter() > std::max(tick_interval_, least_burst_time) / 2)
                delay_.rebase(timing.delay(), now);
            const double survivors = 1 - std::min(overflow_.random_loss(), most_random_loss);
            return start_probe(std::min(drain_->capacity / survivors, drain_->before.rate), now);
        }
        if (is_delay_unmoved(timing)) {
            delay_.rebase(drain_->least_delay_before, now);
            return undo_drain(now);
        }
    }
    set_drain_rate(queue);
}

// While a queue stands, the path delivers at its capacity.
void CongestionController::set_drain_rate(NetTime queue) {
    const double delivery_rate =
        delivery_rate_since(older_sample_.at > drain_->start.at ? older_sample_ : drain_->start);
    const double share = std::clamp(1 - (queue / drain_time), least_drain_share, most_drain_share);
    probe_.rate = std::max(share * std::min(delivery_rate, drain_->before.rate), lowest_rate);
}

bool CongestionController::is_delay_unmoved(const Timing& timing) {
    Drain& drain = *drain_;
    if (!drain.period_start) drain.period_start = timing.sent_at;
    drain.least_delay = std::min(drain.least_delay, timing.delay());
    if (timing.sent_at - *drain.period_start < drain_period) return false;
    const bool is_unmoved = std::chrono::abs(drain.least_delay - drain.least_delay_before) < least_drain_effect;
    drain.least_delay_before = std::exchange(drain.least_delay, NetTime::max());
    drain.period_start = timing.sent_at;
    return is_unmoved;
}

void CongestionController::undo_drain(NetTime now) {
    probe_ = drain_->before;
    drain_.reset();
    ignore_loss_before_ = now;
}

void CongestionController::start_probe(double capacity, NetTime now) {
    // With no limit, even the packets that led a burst may have met a full queue.
    if (probe_.capacity == unlimited) overflow_ = {};
    overflow_.forget_others();
    // A capacity that differs much from the last may be wrong or transient, so fast probing starts early.
    const bool is_confirmed = std::min(capacity, probe_.capacity) > near_capacity * std::max(capacity, probe_.capacity);
    probe_ = {.rate = std::max(share_after_congestion * capacity, lowest_rate),
              .capacity = capacity,
              .age = is_confirmed ? NetTime::zero() : gentle_time - unconfirmed_gentle_time};
    drain_.reset();
    streak_.reset();
    ignore_loss_before_ = now;
}

void CongestionController::update(NetTime now, NetTime round_trip, NetTime silence) {
    const NetTime elapsed = std::min(now - std::exchange(last_update_, now).value_or(now), longest_update_gap);
    assert(limit() >= lowest_rate && !(drain_ && streak_));
    if (elapsed <= NetTime::zero()) return;
    tick_interval_ += (std::min(elapsed, 2 * tick_interval_) - tick_interval_) / 8;
    send_rate_ = ((send_rate_ * send_rate_memory.count()) + std::exchange(sent_since_update_, 0)) /
                 (send_rate_memory + elapsed).count();
    if (send_rate_ < 1) send_rate_ = 0;

    const bool is_silent = silence > longest_silence + (2 * round_trip);
    const bool is_lossy = overflow_.sustained_loss() > (breaker_limit_ ? loss_that_resets : loss_that_trips);
    lossy_for_ = is_lossy ? lossy_for_ + elapsed : NetTime::zero();
    if (!is_silent && lossy_for_ < longest_heavy_loss) {
        breaker_limit_.reset();
    } else if (!breaker_limit_) {
        breaker_limit_ = std::max(share_when_tripped * send_rate_, lowest_rate);
    }
    // Losses during an outage say nothing about the rate.
    if (is_silent) ignore_loss_before_ = now;
    if (is_silent || drain_) return;

    const bool is_limited = probe_.capacity != unlimited;
    overflow_.age(elapsed, is_limited);
    if (std::exchange(has_new_loss_, false) &&
        overflow_.evidence() > (probe_.rate > probe_.capacity ? evidence_above_capacity : evidence_of_overflow)) {
        const double survivors = is_limited ? 1 - std::min(overflow_.random_loss(), most_random_loss) : 1;
        const double delivery_rate = std::max(delivery_rate_since(older_sample_), earlier_delivery_rate_);
        start_probe(std::min(delivery_rate / survivors, probe_.rate), now);
    } else if (is_limited) {
        grow(elapsed, round_trip);
    }
}

void CongestionController::grow(NetTime elapsed, NetTime round_trip) {
    assert(!drain_ && probe_.capacity != unlimited);
    probe_.age += elapsed;
    if (send_rate_ < share_in_use * probe_.rate) {
        probe_.underused_for += elapsed;
        if (probe_.underused_for > limit_memory) probe_ = {};
        return;
    }
    probe_.underused_for = {};
    if (streak_) return;
    const double doublings =
        is_queue_near_ ? 0 : std::clamp((probe_.age - gentle_time - round_trip) / growth_doubling, 0.0, 8.0);
    const double growth =
        std::min(gentle_growth * std::exp2(doublings), most_growth_unseen / (round_trip + time_to_notice).count());
    probe_.rate *= 1 + (growth * elapsed.count());
}

}  // namespace sheaf::detail
