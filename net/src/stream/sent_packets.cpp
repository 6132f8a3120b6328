#include "stream/sent_packets.hpp"

#include <sheaf/net/detail/prefetch.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

constexpr std::size_t max_lost_samples = 128;
/// A packet sent within this time of a loss counts as a retry, and so does not restart the wait for an ack.
constexpr NetTime retry_grace{1.0};
/// Below half the range of an arrival stamp.
constexpr NetTime longest_timed_trip{30.0};
/// The weight of one packet in the recent loss fraction.
constexpr double loss_weight = 1.0 / 64;

}  // namespace

void SentPackets::prefetch_in_flight() const {
    prefetch_line(in_flight_.data());
}

void SentPackets::on_sent(PacketNumber number, std::size_t bytes, bool wants_ack, NetTime now) {
    assert(number > largest_acked_ && (in_flight_.empty() || number > in_flight_.back().number));
    const bool is_reference = congestion_.on_sent(bytes, now);
    if (!wants_ack) return;
    in_flight_.push_back({.number = number, .sent_at = now, .bytes = bytes, .is_reference = is_reference});
    unanswered_since_ = std::min(unanswered_since_, now);
}

const SentPackets::Record* SentPackets::mark_acked(std::vector<Record>& records, const AckBlock& block, NetTime now) {
    const Record* newest = nullptr;
    auto end = records.end();
    for (const AckBlock::Range& range : block.ranges()) {
        end = std::ranges::upper_bound(records.begin(), end, range.high, {}, &Record::number);
        while (end != records.begin() && (end - 1)->number >= range.low) {
            Record& record = *--end;
            if (record.acked) continue;
            record.acked = true;
            congestion_.on_delivered(record.bytes);
            if (newest == nullptr) newest = &record;
            if (record.number < largest_acked_) timer_.on_reordered(now - record.sent_at);
        }
    }
    return newest;
}

void SentPackets::on_acks(const AckBlock& block, NetTime now) {
    if (block.ranges().empty()) return;
    const Record* const late = mark_acked(lost_, block, now);
    const Record* const timely = mark_acked(in_flight_, block, now);
    largest_acked_ = std::max(largest_acked_, block.ranges().front().high);

    const Record* const newest = timely != nullptr ? timely : late;
    if (newest == nullptr) return;
    if (block.fresh()) timer_.on_round_trip(now - newest->sent_at);
    const Record& highest = late != nullptr && late->number > newest->number ? *late : *newest;
    if (block.fresh() && highest.number > largest_tracked_ack_) sample_one_way_delay(highest, block.arrival(), now);
    largest_tracked_ack_ = std::max(largest_tracked_ack_, highest.number);
    timer_.end_back_off();
    unanswered_since_ = std::ranges::all_of(in_flight_, &Record::acked) ? NetTime::max() : now;
}

void SentPackets::sample_one_way_delay(const Record& record, AckBlock::Stamp arrival, NetTime now) {
    if (now - record.sent_at > longest_timed_trip) return;
    // Stamps wrap, so the delay is taken to be the one nearest to the last.
    const std::int64_t wrapped = arrival - AckBlock::stamp_of(record.sent_at);
    const std::int64_t last = last_delay_ms_.value_or(wrapped);
    last_delay_ms_ = last + static_cast<std::int16_t>(wrapped - last);
    const NetTime delay{static_cast<double>(*last_delay_ms_) / 1000};
    congestion_.on_timing({.sent_at = record.sent_at, .arrived_at = record.sent_at + delay, .bytes = record.bytes},
                          now);
}

void SentPackets::on_lost(const Record& record, NetTime now) {
    // Packets are lost in the order of their numbers, which keeps `lost_` sorted for `mark_acked`.
    assert(lost_.empty() || record.number > lost_.back().number);
    if (lost_.size() == max_lost_samples) {
        // Keeping every second record leaves some of every age, so a late ack matches one whatever the round trip.
        for (std::size_t kept = 0; kept < max_lost_samples / 2; ++kept) lost_[kept] = lost_[2 * kept];
        lost_.resize(max_lost_samples / 2);
    }
    lost_.reserve(max_lost_samples);
    lost_.push_back(record);
    last_loss_ = now;
}

void SentPackets::poll(NetTime now, std::vector<DeliveryStatus>& out, PacketStats& stats) {
    const NetTime loss_timeout = timer_.loss_timeout();
    const NetTime reordering_timeout = std::min(timer_.reordering_timeout(), loss_timeout);
    std::size_t kept = 0;
    for (const Record& record : in_flight_) {
        const bool overtaken = record.number < largest_acked_;
        if (!record.acked && now - record.sent_at <= (overtaken ? reordering_timeout : loss_timeout)) {
            in_flight_[kept++] = record;
            continue;
        }
        out.push_back({.number = record.number, .acked = record.acked});
        stats.loss += ((record.acked ? 0 : 1) - stats.loss) * loss_weight;
        // A time-out alone is no sign of congestion: the round trip may just be longer than estimated.
        if (record.acked || overtaken) congestion_.on_acked_or_lost(record.sent_at, record.is_reference, record.acked);
        if (record.acked) continue;

        ++stats.packets_lost;
        stats.bytes_lost += record.bytes;
        on_lost(record, now);
        // One silence times out many packets, but backs off only once.
        if (!overtaken && record.sent_at >= last_back_off_) {
            timer_.back_off();
            last_back_off_ = now;
        }
    }
    in_flight_.resize(kept);

    if (in_flight_.empty() && now - last_loss_ > retry_grace) unanswered_since_ = NetTime::max();
    stats.round_trip = timer_.round_trip();
    congestion_.update(now, stats.round_trip, now - std::min(unanswered_since_, now));
}

}  // namespace sheaf::detail
