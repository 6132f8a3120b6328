#include "authority/pack/packet_builder.hpp"

#include "wire/bunch_codec.hpp"

#include <cassert>

namespace sheaf::detail {

bool PacketBuilder::append(ChannelId channel, FunctionRef<bool(BitWriter&, std::size_t)> write) {
    if (packet_.empty()) begin_packet(true);
    const std::size_t start = packet_.size();
    const ChannelSequence channels_before = channels_;
    channels_.write(packet_, channel);
    if (packet_.size() < limit_ && write(packet_, limit_ - packet_.size())) {
        ++bunches_in_packet_;
        last_key_ = 0;
        return true;
    }

    packet_.truncate(start);
    channels_ = channels_before;
    if (bunches_in_packet_ == 0) return false;
    end_packet();
    return append(channel, write);
}

void PacketBuilder::append(ChannelId channel, const ReadyBunch& bunch) {
    if (packet_.empty()) begin_packet(true);
    const BitCode step = channels_.code_for(channel);
    const BitView bits = bunch.after(last_key_);
    if (packet_.size() + step.size + bits.size > limit_) [[unlikely]] {
        assert(bunches_in_packet_ > 0);
        end_packet();
        return append(channel, bunch);
    }
    packet_.write(step);
    packet_.append(bits);
    channels_.pass(channel);
    last_key_ = bunch.key;
    ++bunches_in_packet_;
}

void PacketBuilder::append(const Run& run) {
    const BunchList& list = *run.list;
    for (std::size_t first = run.first; first < run.end;) {
        // The first bunch depends on what precedes it in the packet. Those that follow it are ready to be copied.
        append(list.channel(first), list.bunch(first));
        std::size_t end = first + 1;
        if (end < run.end && list.is_joined() && list.order() == channels_.order())
            end = list.end_that_fits(first + 1, run.end, limit_ - packet_.size());
        if (end > first + 1) {
            packet_.append(list.joined(first + 1, end));
            channels_.pass(list.channel(end - 1));
            last_key_ = list.key(end - 1);
            bunches_in_packet_ += end - first - 1;
        }
        client.in_flight.add_shared(list.actors(first, end));
        first = end;
    }
}

void PacketBuilder::end_packet() {
    if (bunches_in_packet_ == 0) return packet_.clear();
    tools_.counters.bunches_sent += bunches_in_packet_;
    bunches_sent_ += std::exchange(bunches_in_packet_, 0);
    finish_packet();
}

void PacketBuilder::send_probe() {
    begin_packet(true);
    finish_packet();
}

void PacketBuilder::send_acks() {
    begin_packet(false);
    transmit(false);
}

void PacketBuilder::begin_packet(bool has_payload) {
    assert(packet_.empty());
    number_ = client.stream.begin_packet(packet_, now_);
    packet_.write_bool(has_payload);
    payload_start_ = packet_.size();
    if (!has_payload) return;
    write_packet_prefix(packet_, {tools_.tick, channel_order_});
    channels_ = ChannelSequence(channel_order_);
    last_key_ = 0;
    tools_.bunches.start_packet();
}

void PacketBuilder::finish_packet() {
    channels_.write_end(packet_);
    client.in_flight.current().tick = client.update_log.tick();
    client.in_flight.end_packet(number_, client.baselines.last_sent());
    transmit(true);
}

void PacketBuilder::transmit(bool wants_ack) {
    const std::span<const std::uint8_t> bytes = packet_.bytes();
    assert(bytes.size() <= client.max_packet_bytes);
    client.stream.end_packet(bytes.size(), wants_ack);
    client.schedule.budget().spend(bytes.size());
    bits_sent_ += bytes.size() * 8;
    ++tools_.counters.packets_sent;
    tools_.counters.bytes_sent += bytes.size();

    tools_.outbox.add_packet(client, number_, packet_, payload_start_);
    packet_.clear();
}

}  // namespace sheaf::detail
