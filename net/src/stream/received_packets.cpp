#include "stream/received_packets.hpp"

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

ReceivedPackets::ReceivedPackets(PacketNumber first) : first_(first), newest_(first - 1), largest_ack_sent_(first - 1) {
    oldest_new_acks_.fill(none);
}

PacketNumber ReceivedPackets::window_start() const {
    return newest_ + 1 - first_ > window ? newest_ + 1 - window : first_;
}

bool ReceivedPackets::is_new(PacketNumber number) const {
    return number > newest_ || (number >= window_start() && !accepted(number));
}

void ReceivedPackets::on_wide_number(PacketNumber number) {
    newest_wide_ = std::max(newest_wide_, number);
}

void ReceivedPackets::accept(PacketNumber number, bool wants_ack, NetTime now) {
    if (!is_new(number)) return;
    if (number > newest_) {
        const PacketNumber skipped = std::min(number - newest_, window);
        for (PacketNumber back = 1; back < skipped; ++back) accepted_[(number - back) % window] = false;
        newest_ = number;
    }
    accepted_[number % window] = true;

    if (wants_ack && number > newest_wanting_ack_) {
        newest_wanting_ack_ = number;
        newest_arrival_ = AckBlock::stamp_of(now);
    }
    if (wants_ack) oldest_owed_ = std::min(oldest_owed_, number);
    // A peer that wants no acks still gets one now and then, which lets it keep its numbers narrow.
    if (wants_ack || number > largest_ack_sent_ + (narrow_reach / 4)) {
        oldest_new_acks_[next_header_] = std::min(oldest_new_acks_[next_header_], number);
    }
}

PacketNumber ReceivedPackets::list_acks(AckBlock& block, PacketNumber high, PacketNumber low) const {
    assert(low > 0 && low >= window_start() && high <= newest_);
    while (high >= low && !accepted(high)) --high;
    block.reset(owes_ack(), newest_wide_ >= high, newest_arrival_);
    while (high >= low) {
        PacketNumber start = high;
        while (start > low && accepted(start - 1)) --start;
        if (!block.add({.low = start, .high = high})) return high;
        high = start - 1;
        while (high >= low && !accepted(high)) --high;
    }
    return 0;
}

void ReceivedPackets::choose_acks(AckBlock& block) const {
    const PacketNumber low = std::max(std::ranges::min(oldest_new_acks_), window_start());
    PacketNumber left_out = list_acks(block, newest_, low);
    if (left_out < oldest_owed_) return;

    // Not even the new acks fit. The oldest go first, since their sender would otherwise declare them lost.
    PacketNumber owed = std::max(oldest_owed_, low);
    while (!accepted(owed)) ++owed;
    for (PacketNumber span = (newest_ - owed) / 2; left_out >= owed; span /= 2) {
        left_out = list_acks(block, owed + span, low);
    }
}

void ReceivedPackets::on_header_sent(PacketNumber largest_acked) {
    assert(largest_acked <= newest_);
    largest_ack_sent_ = std::max(largest_ack_sent_, largest_acked);
    oldest_owed_ = owes_ack() && largest_acked < newest_ ? largest_acked + 1 : none;
    next_header_ = (next_header_ + 1) % repeats;
    oldest_new_acks_[next_header_] = oldest_owed_;
}

}  // namespace sheaf::detail
