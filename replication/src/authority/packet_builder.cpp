#include "authority/packet_builder.hpp"

#include "wire/packet_prefix.hpp"
#include "wire/trace_bits.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace sheaf::detail {

void PacketBuilder::expect_step(std::size_t usual_step) {
    slot_order_ = std::clamp(static_cast<unsigned>(std::bit_width(usual_step)), 2U, 16U) - 1;
}

bool PacketBuilder::append(Slot slot, FunctionRef<bool(BitWriter&, std::size_t)> write) {
    if (packet_.empty()) begin_packet();
    bunch_start_ = packet_.size();
    const SlotSequence slots_before = slots_;
    slots_.write(packet_, slot);
    body_start_ = packet_.size();
    if (body_start_ < limit_ && write(packet_, limit_ - body_start_)) {
        ++bunches_in_packet_;
        return true;
    }
    packet_.truncate(bunch_start_);
    slots_ = slots_before;
    if (bunches_in_packet_ == 0) return false;
    end_packet();
    return append(slot, write);
}

void PacketBuilder::report(Slot slot, TracedBunch& traced) const {
    traced.tick = tick_;
    traced.sent = true;
    traced.connection = link.connection.id();
    traced.packet = number_;
    traced.channel = slot;
    trace_bits(traced, packet_.view().slice(bunch_start_, packet_.size() - bunch_start_), body_start_ - bunch_start_);
    shared_.options.trace->bunch(traced);
}

void PacketBuilder::end_packet() {
    if (bunches_in_packet_ == 0) return packet_.clear();
    shared_.counters.bunches_sent += bunches_in_packet_;
    bunches_sent_ += std::exchange(bunches_in_packet_, 0);
    finish_packet();
}

void PacketBuilder::send_probe() {
    begin_packet();
    finish_packet();
}

void PacketBuilder::send_acks() {
    number_ = link.stream.begin_packet(packet_, now_);
    packet_.write_bool(false);
    transmit(false);
}

void PacketBuilder::begin_packet() {
    number_ = link.stream.begin_packet(packet_, now_);
    packet_.write_bool(true);
    write_packet_prefix(packet_, {tick_, slot_order_});
    slots_ = SlotSequence(slot_order_);
    shared_.bunches.start_packet();
}

void PacketBuilder::finish_packet() {
    slots_.write_end(packet_);
    link.channels.end_packet(link.sent.current());
    link.sent.finish(number_);
    transmit(true);
}

void PacketBuilder::transmit(bool wants_ack) {
    const std::span<const std::uint8_t> bytes = packet_.bytes();
    link.stream.end_packet(bytes.size(), wants_ack);
    link.budget.spend(bytes.size());
    bits_sent_ += bytes.size() * 8;
    ++shared_.counters.packets_sent;
    shared_.counters.bytes_sent += bytes.size();
    if (TraceSink* trace = shared_.options.trace)
        trace->packet({tick_, true, link.connection.id(), number_, bytes.size()});
    sink_(link.connection, bytes);
    packet_.clear();
}

}  // namespace sheaf::detail
