#include "stream/ack_block.hpp"
#include "stream/received_packets.hpp"
#include "stream/sent_packets.hpp"

#include <sheaf/net/detail/packet_stream.hpp>
#include <sheaf/net/detail/prefetch.hpp>

#include <cassert>
#include <stdexcept>

namespace sheaf::detail {

struct PacketStream::State {
    /// A packet between `begin_packet` and `end_packet`.
    struct OpenPacket {
        NetTime begun_at{};
        PacketNumber largest_acked = 0;
        bool acks_are_current = true;  ///< False if a packet was accepted after its header was written.
    };

    /// The byte counts at the start of the second being measured.
    struct RateSample {
        NetTime at{};
        std::uint64_t bytes_sent = 0;
        std::uint64_t bytes_received = 0;
    };

    explicit State(PacketNumber start) : first(start), next(start), sent(start), received(start) {}

    [[nodiscard]] WireNumber next_on_wire() const {
        assert(next > sent.largest_acked());
        return {.number = next, .wide = next - sent.largest_acked() > narrow_reach};
    }

    void measure_rates(NetTime now) {
        if (rate_sample) {
            const double seconds = (now - rate_sample->at).count();
            if (seconds < 1) return;
            stats.send_bytes_per_second = static_cast<double>(stats.bytes_sent - rate_sample->bytes_sent) / seconds;
            stats.receive_bytes_per_second =
                static_cast<double>(stats.bytes_received - rate_sample->bytes_received) / seconds;
        }
        rate_sample = {.at = now, .bytes_sent = stats.bytes_sent, .bytes_received = stats.bytes_received};
    }

    PacketNumber first;
    PacketNumber next;
    SentPackets sent;
    ReceivedPackets received;
    std::optional<OpenPacket> open_packet;
    std::optional<RateSample> rate_sample;
    NetTime last_received{};
    PacketStats stats;
};

PacketStream::PacketStream(PacketNumber first) : state_(std::make_unique<State>(first)) {
    if (first == 0) throw std::invalid_argument("PacketStream: packet numbers start at 1 or above");
}

PacketStream::PacketStream(PacketStream&& other) noexcept = default;
PacketStream& PacketStream::operator=(PacketStream&& other) noexcept = default;
PacketStream::~PacketStream() = default;

void PacketStream::prefetch_state() const {
    prefetch(*state_);
}

void PacketStream::prefetch_in_flight() const {
    state_->sent.prefetch_in_flight();
}

PacketNumber PacketStream::next_number() const {
    return state_->next;
}

std::size_t PacketStream::header_bits() const {
    AckBlock acks;
    state_->received.choose_acks(acks);
    return state_->next_on_wire().bits() + acks.bits();
}

PacketNumber PacketStream::begin_packet(BitWriter& writer, NetTime now) {
    AckBlock acks;
    state_->received.choose_acks(acks);
    state_->next_on_wire().write(writer);
    acks.write(writer);
    assert(state_->next_on_wire().bits() + acks.bits() <= max_header_bits);
    state_->open_packet =
        State::OpenPacket{.begun_at = now, .largest_acked = acks.ranges().empty() ? 0 : acks.ranges()[0].high};
    return state_->next;
}

void PacketStream::end_packet(std::size_t bytes, bool wants_ack) {
    State& state = *state_;
    if (!state.open_packet) throw std::logic_error("PacketStream: end_packet without begin_packet");
    if (state.open_packet->acks_are_current) state.received.on_header_sent(state.open_packet->largest_acked);
    state.sent.on_sent(state.next, bytes, wants_ack, state.open_packet->begun_at);
    state.open_packet.reset();
    ++state.next;
    ++state.stats.packets_sent;
    state.stats.bytes_sent += bytes;
}

std::optional<PacketNumber> PacketStream::read_header(BitReader& reader, NetTime now) {
    // This is usually a tick's first use of the stream, and the tick will touch nearly all of its state.
    prefetch_state();
    prefetch_in_flight();
    State& state = *state_;
    const std::size_t bytes = bytes_for_bits(reader.position() + reader.remaining());
    const WireNumber packet = WireNumber::read(reader, state.received.newest());
    if (packet.number < state.first) reader.fail();
    if (reader.failed() || !state.received.is_new(packet.number)) return std::nullopt;

    AckBlock acks;
    acks.read(reader, {.low = state.first, .high = state.next - 1}, state.sent.largest_acked());
    if (reader.failed()) return std::nullopt;

    state.sent.on_acks(acks, now);
    if (packet.wide) state.received.on_wide_number(packet.number);
    state.last_received = now;
    ++state.stats.packets_received;
    state.stats.bytes_received += bytes;
    return packet.number;
}

void PacketStream::accept(PacketNumber number, bool wants_ack) {
    state_->received.accept(number, wants_ack, state_->last_received);
    if (state_->open_packet) state_->open_packet->acks_are_current = false;
}

bool PacketStream::owes_ack() const {
    return state_->received.owes_ack();
}

void PacketStream::poll(NetTime now, std::vector<DeliveryStatus>& out) {
    state_->sent.poll(now, out, state_->stats);
    state_->measure_rates(now);
}

std::size_t PacketStream::in_flight() const {
    return state_->sent.in_flight();
}

NetTime PacketStream::last_received() const {
    return state_->last_received;
}

NetTime PacketStream::oldest_unanswered() const {
    return state_->sent.oldest_unanswered();
}

double PacketStream::congestion_limit() const {
    return state_->sent.congestion_limit();
}

PacketStats PacketStream::stats() const {
    return state_->stats;
}

}  // namespace sheaf::detail
