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

    const auto traced =
        options_.trace != nullptr ? describe(object, {object.net_guid(), call.rpc, encoded}, bits.size()) : nullptr;
    if (rpc.reliable) {
        BitRope rope;
        rope.append(bits.view());
        load_ += {1, bits.size() / 8};
        reliable_.push_back({Fragmenter(next_id_++, std::move(rope), piece_capacity()), traced});
    } else {
        unreliable_.push_back({BitString(bits.view()), traced});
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
        on_delivery(pieces, fate.acked);
        if (options_.trace != nullptr) trace_fate(*options_.trace, tick, options_.connection_id, fate);
    });

    budget_.refill(now, stream_.congestion_limit());
    call_rate_.refill(now);
    packet_rate_.refill(now);
    // Enough ack-only packets for any burst, and an end to the loop whatever the stream says.
    for (int spare_acks = 8; spare_acks > 0;) {
        const bool has_calls = (has_unsent_reliable() || !unreliable_.empty()) && budget_.available() > 0;
        if ((!has_calls && !stream_.owes_ack()) || !packet_rate_.take()) break;
        if (!has_calls) --spare_acks;
        send_packet(has_calls, tick, now, sink);
    }
}

bool CallSender::send_last_calls(std::uint64_t tick, NetTime now, PacketSink sink) {
    spare_bytes_ = last_packet_spare_bytes;
    sent_.resolve_all([&](const SentPieces& pieces) { on_delivery(pieces, false); });
    for (std::size_t sent = 0; (has_unsent_reliable() || !unreliable_.empty()) && sent < limits::goodbye_bytes;)
        sent += send_packet(true, tick, now, sink);
    return !has_unsent_reliable();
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
    while (taken < unreliable_.size() && (packet_.size() < half || !has_unsent_reliable()) &&
           append({.fragment = {.count = 1, .bits = unreliable_[taken].bits.view()}}, unreliable_[taken].traced.get(),
                  number, tick)) {
        ++taken;
    }
    unreliable_.erase(unreliable_.begin(), unreliable_.begin() + static_cast<std::ptrdiff_t>(taken));
    while (has_unsent_reliable()) {
        ReliableCall& call = reliable_[first_unsent_ - (next_id_ - reliable_.size())];
        const Fragment fragment = call.fragments.next(fragment_bits_);
        if (!append({true, fragment}, fragment.index + 1 == fragment.count ? call.traced.get() : nullptr, number, tick))
            break;
        call.fragments.on_sent();
        sent_.current().fragments.emplace_back(fragment.message_id, fragment.index);
    }
    write_end_of_pieces(packet_);
    sent_.finish(number);
}

bool CallSender::has_unsent_reliable() {
    first_unsent_ = std::max(first_unsent_, next_id_ - reliable_.size());
    while (first_unsent_ < next_id_ && !call_with(first_unsent_).has_unsent()) ++first_unsent_;
    return first_unsent_ < next_id_;
}

void CallSender::on_delivery(const SentPieces& pieces, bool acked) {
    for (const auto& [id, index] : pieces.fragments) {
        if (acked) {
            call_with(id).on_acked(index);
        } else {
            call_with(id).on_lost(index);
            first_unsent_ = std::min(first_unsent_, id);
        }
    }
    for (; !reliable_.empty() && reliable_.front().fragments.is_acked(); reliable_.pop_front())
        load_ -= {1, reliable_.front().fragments.bytes()};
}

bool CallSender::append(const CallPiece& piece, const TracedBunch* described, PacketNumber number, std::uint64_t tick) {
    const std::size_t start = packet_.size();
    write_call_piece(packet_, piece);
    if (packet_.size() >= (options_.max_packet_bytes - spare_bytes_) * 8) {
        packet_.truncate(start);
        return false;
    }
    if (options_.trace != nullptr) {
        TracedBunch traced = described != nullptr
                                 ? *described
                                 : TracedBunch{.sent = true, .connection = options_.connection_id, .reliable = true};
        traced.tick = tick;
        traced.packet = number;
        trace_piece(traced, packet_.view().slice(start, packet_.size() - start), piece.fragment.bits.size);
        options_.trace->bunch(traced);
    }
    return true;
}

}  // namespace sheaf::detail
