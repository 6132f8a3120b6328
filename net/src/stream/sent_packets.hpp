#pragma once

#include "congestion/congestion_controller.hpp"
#include "stream/ack_block.hpp"
#include "stream/loss_timer.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// Loss detection: tracks each packet until it is acked or lost, and feeds the congestion controller. Its memory is
/// bounded by what is sent within one loss time-out.
class SentPackets {
public:
    explicit SentPackets(PacketNumber first) : largest_acked_(first - 1) {}

    /// Only a packet that wants an ack is tracked.
    void on_sent(PacketNumber number, std::size_t bytes, bool wants_ack, NetTime now);
    void on_acks(const AckBlock& block, NetTime now);
    /// Also updates the loss figures and the round trip in `stats`.
    void poll(NetTime now, std::vector<DeliveryStatus>& out, PacketStats& stats);

    void prefetch_in_flight() const;

    [[nodiscard]] PacketNumber largest_acked() const { return largest_acked_; }
    [[nodiscard]] std::size_t in_flight() const { return in_flight_.size(); }
    [[nodiscard]] NetTime oldest_unanswered() const { return unanswered_since_; }
    [[nodiscard]] double congestion_limit() const { return congestion_.limit(); }

private:
    struct Record {
        PacketNumber number = 0;
        NetTime sent_at{};
        std::size_t bytes = 0;
        bool acked = false;
        bool is_reference = false;  ///< See `OverflowDetector`.
    };

    /// Marks the records that `block` acks for the first time, and returns the newest of them, or null.
    const Record* mark_acked(std::vector<Record>& records, const AckBlock& block, NetTime now);
    void sample_one_way_delay(const Record& record, AckBlock::Stamp arrival, NetTime now);
    void on_lost(const Record& record, NetTime now);

    std::vector<Record> in_flight_;  ///< By rising number.
    /// A sample of the packets declared lost. A late ack for one shows that the timer is too short.
    std::vector<Record> lost_;
    LossTimer timer_;
    CongestionController congestion_;
    PacketNumber largest_acked_;
    PacketNumber largest_tracked_ack_ = 0;
    /// The last one-way delay in milliseconds, plus the unknown difference between the two clocks.
    std::optional<std::int64_t> last_delay_ms_;
    NetTime unanswered_since_ = NetTime::max();
    NetTime last_loss_{};
    NetTime last_back_off_ = NetTime::min();
};

}  // namespace sheaf::detail
