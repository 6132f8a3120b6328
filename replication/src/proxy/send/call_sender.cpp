#include "proxy/send/call_sender.hpp"

#include "wire/bunch_codec.hpp"

#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace sheaf::detail {

std::size_t CallSender::piece_capacity() const {
    return options_.max_packet_bytes * 8 - PacketStream::max_header_bits - max_piece_header_bits;
}

Result<CallResult> CallSender::queue(const Object& object, const Rpc& rpc, const void* arguments) {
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
    call.is_request = rpc.request != nullptr;
    BitWriter bits;
    write_server_call(bits, call);

    const std::size_t bytes = bits.size() / 8;
    if (bytes > limits::client_to_server_call_bytes)
        return Error{"it is larger than limits::client_to_server_call_bytes"};
    if (!rpc.reliable && bits.size() > piece_capacity())
        return Error{"an unreliable call to the server must fit into one packet"};
    if (rpc.reliable ? !load_.has_room(bytes) : unreliable_.size() >= limits::waiting_unreliable_calls)
        return CallResult::full;
    // Unreliable calls may use only half the burst, so that a fast loop of them leaves room for reliable ones.
    if (!call_rate_.take(rpc.reliable ? 0 : 0.5)) return CallResult::full;

    observer_.on_call_queued({object, call.rpc, encoded, bits.size()},
                             rpc.reliable ? std::optional(next_id_) : std::nullopt);
    if (rpc.reliable) {
        add_reliable(bits.view(), object.type());
    } else {
        unreliable_.emplace_back(bits.view());
    }
    return CallResult::queued;
}

void CallSender::add_reliable(BitView bits, const Class& type) {
    BitRope rope;
    rope.append(bits);
    reliable_.push_back({Fragmenter(next_id_++, std::move(rope), piece_capacity()), type.recipe().key.id});
    load_ += {1, bits.size / 8};
}

CallSender::UnrunCalls CallSender::name_calls_from(std::uint64_t first, const Engine& engine) const {
    std::map<std::uint64_t, const Class*> classes;
    for (const Class* each : engine.derived_classes(engine.class_of<Object>())) classes[each->recipe().key.id] = each;
    UnrunCalls unrun;
    for (const auto& [queued, class_id] : reliable_) {
        if (queued.message_id() < first) continue;
        BitWriter bits;
        queued.bits().copy_to(bits, 0, queued.bits().size());
        BitReader in(bits.view());
        const ServerCall call = read_server_call(in);
        // The game may have unloaded the class since the call.
        const Class* type = classes[class_id];
        if (call.is_request) {
            unrun.request_ids.push_back(queued.message_id());
        } else if (type != nullptr && call.rpc < type->info().rpcs.size()) {
            const Rpc& rpc = type->info().rpcs[call.rpc];
            unrun.calls.push_back({type->class_name(), rpc.name, signature_of(*rpc.type), BitString(bits.view())});
        }
    }
    return unrun;
}

void CallSender::restart(std::uint64_t first, const std::vector<NamedCall>& calls, const Engine& engine) {
    next_id_ = first;
    std::map<std::string_view, const Class*> classes;
    for (const Class* each : engine.derived_classes(engine.class_of<Object>())) {
        classes[each->class_name()] = each;
        for (const std::string& former : each->info().former_names) classes.try_emplace(former, each);
    }
    std::set<std::string> dropped;
    for (const NamedCall& named : calls) {
        const Class* type = classes[named.class_name];
        const std::span<const Rpc> rpcs = type != nullptr ? type->info().rpcs : std::span<const Rpc>();
        const auto rpc = std::ranges::find(rpcs, named.rpc, &Rpc::name);
        if (rpc == rpcs.end() || rpc->kind != RpcKind::server || rpc->request != nullptr ||
            signature_of(*rpc->type) != named.signature) {
            dropped.insert(named.class_name + "." + named.rpc);
            continue;
        }
        BitReader in(named.bits.view());
        ServerCall call = read_server_call(in);
        call.rpc = static_cast<std::size_t>(rpc - rpcs.begin());
        BitWriter bits;
        write_server_call(bits, call);
        add_reliable(bits.view(), *type);
    }
    for (const std::string& name : dropped)
        engine.log().warn("the unsent calls of " + name + " are dropped, since the reload has changed or removed it");
}

void CallSender::send(NetTime now, Proxy::PacketSink sink) {
    statuses_.clear();
    stream_.poll(now, statuses_);
    in_flight_.resolve(statuses_, [&](const DeliveryStatus& status, const SentFragments& sent) {
        on_delivery(sent, status.acked);
        observer_.on_delivery(status);
    });
    budget_.refill(now, stream_.congestion_limit());
    call_rate_.refill(now);
    packet_rate_.refill(now);

    // Eight packets of acks cover any burst. The bound also ends the loop, whatever the stream says.
    for (int ack_packets_left = 8; ack_packets_left > 0;) {
        const bool has_calls = has_unsent() && budget_.available() > 0;
        if ((!has_calls && !stream_.owes_ack()) || !packet_rate_.take()) break;
        if (!has_calls) --ack_packets_left;
        send_packet(has_calls, now, sink);
    }
}

bool CallSender::send_last_calls(NetTime now, Proxy::PacketSink sink) {
    spare_bytes_ = last_packet_spare_bytes;
    in_flight_.resolve_all([&](PacketNumber /*number*/, const SentFragments& sent) { on_delivery(sent, false); });
    for (std::size_t sent = 0; has_unsent() && sent < limits::goodbye_bytes;) sent += send_packet(true, now, sink);
    return !find_unsent_reliable();
}

bool CallSender::find_unsent_reliable() {
    first_unsent_id_ = std::max(first_unsent_id_, first_unacked_id());
    while (first_unsent_id_ < next_id_ && !reliable_call(first_unsent_id_).has_unsent()) ++first_unsent_id_;
    return first_unsent_id_ < next_id_;
}

void CallSender::on_delivery(const SentFragments& sent, bool acked) {
    for (const auto& [id, index] : sent.ids_and_indices) {
        if (acked) {
            reliable_call(id).on_acked(index);
        } else {
            reliable_call(id).on_lost(index);
            first_unsent_id_ = std::min(first_unsent_id_, id);
        }
    }
    for (; !reliable_.empty() && reliable_.front().fragments.is_acked(); reliable_.pop_front())
        load_ -= {1, reliable_.front().fragments.bytes()};
}

std::size_t CallSender::send_packet(bool has_calls, NetTime now, Proxy::PacketSink sink) {
    packet_.clear();
    const PacketNumber number = stream_.begin_packet(packet_, now);
    packet_.write_bool(has_calls);
    const std::size_t payload_start = packet_.size();
    if (has_calls) {
        fill_packet();
        in_flight_.finish(number);
    }

    const std::span<const std::uint8_t> bytes = packet_.bytes();
    stream_.end_packet(bytes.size(), has_calls);
    budget_.spend(bytes.size());
    observer_.on_packet_sent(
        {number, bytes.size(), packet_.view().slice(payload_start, packet_.size() - payload_start)});
    sink(bytes);
    return bytes.size();
}

void CallSender::fill_packet() {
    // Unreliable calls lose most by being late, so they go first. They leave half the packet if reliable ones wait.
    const std::size_t half = options_.max_packet_bytes * 4;
    auto next = unreliable_.begin();
    while (next != unreliable_.end() && (packet_.size() < half || !find_unsent_reliable()) &&
           append({.fragment = {.bits = next->view()}}))
        ++next;
    unreliable_.erase(unreliable_.begin(), next);

    while (find_unsent_reliable()) {
        Fragmenter& call = reliable_call(first_unsent_id_);
        const Fragment fragment = call.next(fragment_bits_);
        if (!append({true, fragment})) break;
        call.on_sent();
        in_flight_.current().ids_and_indices.emplace_back(fragment.message_id, fragment.index);
    }
    write_end_of_pieces(packet_);
}

bool CallSender::append(const CallPiece& piece) {
    const std::size_t start = packet_.size();
    write_call_piece(packet_, piece);
    const bool fits = packet_.size() < (options_.max_packet_bytes - spare_bytes_) * 8;
    if (!fits) packet_.truncate(start);
    return fits;
}

}  // namespace sheaf::detail
