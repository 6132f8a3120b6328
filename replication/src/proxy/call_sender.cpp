#include "proxy/call_sender.hpp"

#include "wire/trace_bits.hpp"
#include "wire/trace_content.hpp"

#include <sheaf/core/world/actor.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <algorithm>
#include "wire/packet_prefix.hpp"

namespace sheaf::detail {

std::size_t CallSender::piece_capacity() const {
    return options_.max_packet_bytes * 8 - PacketStream::max_header_bits - max_piece_header_bits;
}

CallResult CallSender::queue(const Object& object, const Rpc& rpc, const void* arguments, const char*& refusal) {
    ServerCall call{GuidTable::name_for_server(AnchorPtr::of(&object)),
                    static_cast<std::size_t>(&rpc - object.type().info().rpcs.data())};
    std::vector<ObjectName> names;
    const Blob& encoded = encoder_.encode(*rpc.type, arguments, [&](const AnchorPtr& target) {
        names.push_back(GuidTable::name_for_server(target));
        return names.back().path.empty() && names.back().base ? names.back().base : NetGuid::by_path();
    });
    auto next_name = names.begin();
    for (const NetGuid guid : encoded.references)
        call.references.push_back(guid && guid != gone_guid ? *next_name++ : ObjectName{});
    call.arguments = encoded.bits.view();
    BitWriter bits;
    write_server_call(bits, call);

    if (bits.size() / 8 > limits::client_to_server_call_bytes)
        refusal = "it is larger than limits::client_to_server_call_bytes";
    else if (!rpc.reliable && bits.size() > piece_capacity())
        refusal = "an unreliable call to the server must fit into one packet";
    if (refusal != nullptr) return CallResult::refused;
    if (rpc.reliable ? !load_.has_room(bits.size() / 8) : unreliable_.size() >= limits::waiting_unreliable_calls)
        return CallResult::full;
    // Unreliable calls from a fast loop leave room for reliable ones.
    if (!call_rate_.take(rpc.reliable ? 0 : 0.5)) return CallResult::full;

    for (std::size_t start = 0; start < bits.size(); start += piece_capacity()) {
        const std::size_t size = std::min(piece_capacity(), bits.size() - start);
        Piece piece{BitString(bits.view().slice(start, size)), start + size == bits.size()};
        if (piece.is_last && options_.trace != nullptr)
            piece.traced = describe(object, {object.net_guid(), call.rpc, encoded}, bits.size());
        if (rpc.reliable) {
            reliable_.push(std::move(piece), size / 8);
            load_ += {1, size / 8};
        } else {
            unreliable_.push_back(std::move(piece));
        }
    }
    return CallResult::queued;
}

std::shared_ptr<TracedBunch> CallSender::describe(const Object& object, const Call& call, std::size_t bits) const {
    const Object* actor = &object;
    while (actor->outer()->is_replicated()) actor = actor->outer();
    auto traced = std::make_shared<TracedBunch>(
        TracedBunch{.sent = true, .connection = options_.connection_id, .actor = actor->net_guid(), .bits = bits});
    trace_call(*traced, call, &object.type(), bits);
    return traced;
}

void CallSender::send(std::uint64_t tick, NetTime now, PacketSink sink) {
    fates_.clear();
    stream_.poll(now, fates_);
    sent_.resolve(fates_, [&](const DeliveryStatus& fate, const SentPieces& pieces) {
        for (const std::uint64_t sequence : pieces.sequences) load_ -= reliable_.settle(sequence, fate.acked);
        if (options_.trace != nullptr) trace_fate(*options_.trace, tick, options_.connection_id, fate);
    });

    budget_.refill(now, stream_.congestion_limit());
    call_rate_.refill(now);
    packet_rate_.refill(now);
    // Enough ack-only packets for any burst, and an end to the loop whatever the stream says.
    for (int spare_acks = 8; spare_acks > 0;) {
        const bool has_calls = (reliable_.has_unsent() || !unreliable_.empty()) && budget_.available() > 0;
        if ((!has_calls && !stream_.owes_ack()) || !packet_rate_.take()) break;
        if (!has_calls) --spare_acks;
        send_packet(has_calls, tick, now, sink);
    }
}

bool CallSender::send_last_calls(std::uint64_t tick, NetTime now, PacketSink sink) {
    spare_bytes_ = last_packet_spare_bytes;
    sent_.resolve_all([&](const SentPieces& pieces) {
        for (const std::uint64_t sequence : pieces.sequences) reliable_.settle(sequence, false);
    });
    for (std::size_t sent = 0; (reliable_.has_unsent() || !unreliable_.empty()) && sent < limits::goodbye_bytes;)
        sent += send_packet(true, tick, now, sink);
    return !reliable_.has_unsent();
}

std::size_t CallSender::send_packet(bool has_calls, std::uint64_t tick, NetTime now, PacketSink sink) {
    packet_.clear();
    const PacketNumber number = stream_.begin_packet(packet_, now);
    packet_.write_bool(has_calls);
    if (has_calls) fill_packet(number, tick);

    const std::span<const std::uint8_t> bytes = packet_.bytes();
    stream_.end_packet(bytes.size(), has_calls);
    budget_.spend(bytes.size());
    if (options_.trace != nullptr) options_.trace->packet({tick, true, options_.connection_id, number, bytes.size()});
    sink(bytes);
    return bytes.size();
}

void CallSender::fill_packet(PacketNumber number, std::uint64_t tick) {
    // Unreliable calls are worth least when late, so they go first, but never take all of several packets.
    std::size_t taken = 0;
    const std::size_t half = options_.max_packet_bytes * 4;
    while (taken < unreliable_.size() && (packet_.size() < half || !reliable_.has_unsent()) &&
           append(unreliable_[taken], std::nullopt, number, tick)) {
        ++taken;
    }
    unreliable_.erase(unreliable_.begin(), unreliable_.begin() + static_cast<std::ptrdiff_t>(taken));
    for (std::uint64_t at = reliable_.next_unsent(); at < reliable_.end_sequence();
         at = reliable_.next_unsent(at + 1)) {
        if (!append(reliable_[at], at, number, tick)) break;
        reliable_.mark_sent(at);
        sent_.current().sequences.push_back(at);
    }
    write_end_of_pieces(packet_);
    sent_.finish(number);
}

bool CallSender::append(const Piece& piece, std::optional<std::uint64_t> sequence, PacketNumber number,
                        std::uint64_t tick) {
    const std::size_t start = packet_.size();
    write_call_piece(packet_, {sequence, piece.is_last, piece.bits.view()});
    if (packet_.size() >= (options_.max_packet_bytes - spare_bytes_) * 8) {
        packet_.truncate(start);
        return false;
    }
    if (options_.trace != nullptr) {
        TracedBunch traced = piece.traced
                                 ? *piece.traced
                                 : TracedBunch{.sent = true, .connection = options_.connection_id, .reliable = true};
        traced.tick = tick;
        traced.packet = number;
        trace_piece(traced, packet_.view().slice(start, packet_.size() - start), piece.bits.size());
        options_.trace->bunch(traced);
    }
    return true;
}

}  // namespace sheaf::detail
