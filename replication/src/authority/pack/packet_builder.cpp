#include "authority/pack/packet_builder.hpp"

#include "wire/bunch_codec.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

namespace sheaf::detail {

void PacketBuilder::expect_step(std::size_t usual_step) {
    channel_order_ = std::clamp(static_cast<unsigned>(std::bit_width(usual_step)), 2U, 16U) - 1;
}

bool PacketBuilder::append(ChannelId channel, FunctionRef<bool(BitWriter&, std::size_t)> write) {
    if (packet_.empty()) begin_packet(true);
    const std::size_t start = packet_.size();
    const ChannelSequence channels_before = channels_;
    channels_.write(packet_, channel);
    if (packet_.size() < limit_ && write(packet_, limit_ - packet_.size())) {
        ++bunches_in_packet_;
        return true;
    }

    packet_.truncate(start);
    channels_ = channels_before;
    if (bunches_in_packet_ == 0) return false;
    end_packet();
    return append(channel, write);
}

void PacketBuilder::end_packet() {
    if (bunches_in_packet_ == 0) return packet_.clear();
    context_.counters.bunches_sent += bunches_in_packet_;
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
    write_packet_prefix(packet_, {context_.tick, channel_order_});
    channels_ = ChannelSequence(channel_order_);
    bunches_.start_packet();
}

void PacketBuilder::finish_packet() {
    channels_.write_end(packet_);
    client.in_flight.end_packet(number_, client.baselines.last_sent());
    transmit(true);
}

void PacketBuilder::transmit(bool wants_ack) {
    const std::span<const std::uint8_t> bytes = packet_.bytes();
    assert(bytes.size() <= client.max_packet_bytes);
    client.stream.end_packet(bytes.size(), wants_ack);
    client.schedule.budget().spend(bytes.size());
    bits_sent_ += bytes.size() * 8;
    ++context_.counters.packets_sent;
    context_.counters.bytes_sent += bytes.size();

    const BitView payload = packet_.view().slice(payload_start_, packet_.size() - payload_start_);
    for (AuthorityObserver* observer : context_.observers)
        observer->on_packet_sent(client, {number_, bytes.size(), payload});
    sink_(client.player, bytes);
    packet_.clear();
}

}  // namespace sheaf::detail
