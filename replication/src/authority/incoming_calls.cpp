#include "authority/incoming_calls.hpp"

#include "values/static_lookup.hpp"
#include "wire/trace_bits.hpp"
#include "wire/trace_content.hpp"

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/engine.hpp>

namespace sheaf::detail {

void IncomingCalls::receive(Link& link, std::span<const std::uint8_t> packet, std::uint64_t tick, NetTime now) {
    if (link.fault) return;
    BitReader in(packet);
    const std::optional<PacketNumber> number = link.stream.read_header(in, now);
    const bool has_calls = number && in.read_bool();
    const TracedPacket traced{tick, false, link.connection.id(), number.value_or(0), packet.size()};
    std::vector<WholeCall> whole_calls;
    while (has_calls && !link.fault) {
        const std::size_t start = in.position();
        const std::size_t next_call = whole_calls.size();
        const std::optional<CallPiece> piece = read_call_piece(in);
        if (!piece) break;
        take_piece(link, *piece, whole_calls);
        if (trace_ == nullptr) continue;
        report_piece(traced, *piece, {packet.data(), start, in.position() - start},
                     next_call < whole_calls.size() ? &whole_calls[next_call] : nullptr);
    }
    if (in.failed()) link.fail("it sent a malformed packet");
    if (!number || link.fault) return;

    link.stream.accept(*number, has_calls);
    RateLimit& rate = rate_of(link);
    rate.refill(now);
    for (const WholeCall& call : whole_calls) {
        if (!rate.take()) link.fail("it made more calls than ServerOptions::calls_per_second allows");
        if (link.fault || link.connection.kick_reason()) break;
        // Handlers and validators have guards of their own. This one is for the arguments' types.
        if (!run_callback(link.connection, "reading its call", [&] { run(link, call, traced); }))
            link.fail("it sent arguments that the game could not read");
    }
    if (trace_ != nullptr) trace_->packet(traced);
}

RateLimit& IncomingCalls::rate_of(const Link& link) {
    if (link.index >= callers_.size()) callers_.resize(std::size_t{link.index} + 1);
    Caller& caller = callers_[link.index];
    if (caller.connection_id != link.connection.id())
        caller = {link.connection.id(), call_rate_of_receiver(calls_per_second_)};
    return caller.rate;
}

void IncomingCalls::report_piece(const TracedPacket& packet, const CallPiece& piece, BitView bits,
                                 WholeCall* completed) const {
    if (completed != nullptr && completed->bits == piece.fragment.bits) {
        completed->piece = bits;
        return;
    }
    TracedBunch traced{.tick = packet.tick, .connection = packet.connection, .packet = packet.number, .reliable = true};
    trace_piece(traced, bits, piece.fragment.bits.size);
    trace_->bunch(traced);
}

void IncomingCalls::take_piece(Link& link, const CallPiece& piece, std::vector<WholeCall>& whole_calls) {
    const Fragment& fragment = piece.fragment;
    if (!piece.is_reliable) return whole_calls.push_back({BitString(fragment.bits)});
    if (fragment.message_id < link.next_incoming) return;

    Reassembler& call = link.incoming.try_emplace(fragment.message_id, fragment.count).first->second;
    const std::optional<std::size_t> added = call.add(fragment);
    if (!added) return link.fail("it mixed the fragments of two calls");
    link.incoming_bytes += *added;
    if (call.bytes() > limits::client_to_server_call_bytes)
        return link.fail("it sent a call that is larger than limits::client_to_server_call_bytes");

    for (auto next = link.incoming.begin();
         next != link.incoming.end() && next->first == link.next_incoming && next->second.is_complete();
         next = link.incoming.erase(next), ++link.next_incoming) {
        whole_calls.push_back({BitString(next->second.join().view())});
        link.incoming_bytes -= next->second.bytes();
    }
    if (link.incoming.size() > 2 * limits::queued_calls || link.incoming_bytes > 2 * limits::queued_call_bytes)
        link.fail("it sent more calls out of order than limits::queued_calls allows");
}

void IncomingCalls::run(Link& link, const WholeCall& whole, const TracedPacket& packet) const {
    BitReader in(whole.bits.view());
    const ServerCall wire = read_server_call(in);
    if (in.failed()) return link.fail("it sent a malformed call");
    Object* target = find(wire.target);
    const auto refuse = [&](std::string_view rpc, std::string_view reason) {
        link.refusals.refuse(trace_, packet.tick, packet.connection, target, rpc, reason);
    };
    if (target == nullptr || record_of(*target) == nullptr || target->is_destroying()) {
        target = nullptr;
        return refuse("", "its object does not exist");
    }
    const std::vector<Rpc>& rpcs = target->type().info().rpcs;
    if (wire.rpc >= rpcs.size()) return link.fail("it called an RPC that " + target->type().class_name() + " lacks");
    const Rpc& rpc = rpcs[wire.rpc];

    Call call{target->net_guid(), wire.rpc, {BitString(wire.arguments)}};
    for (const ObjectName& name : wire.references) call.arguments.references.push_back(guid_for_argument(name, link));
    if (trace_ != nullptr) {
        TracedBunch traced{.tick = packet.tick, .connection = packet.connection, .packet = packet.number};
        traced.actor = record_of(*target)->actor->guid;
        trace_call(traced, call, &target->type(), whole.bits.size());
        trace_piece(traced, whole.piece, whole.piece.empty() ? 0 : whole.bits.size());
        trace_->bunch(traced);
    }
    if (is_ignoring_) {
        // Calls are always on their way when a match ends, so this is no cause for a warning.
        if (rpc.reliable)
            link.refusals.count_refusal(trace_, packet.tick, packet.connection, target, rpc.name, "the match is over");
        return;
    }
    if (const char* reason = why_refused(link, *target, rpc)) return refuse(rpc.name, reason);

    rpc.type->with_temporary([&](void* arguments) {
        const auto target_of = [&](NetGuid guid) { return AnchorPtr::of(package_map_.find(guid)); };
        if (const std::string problem = decode_blob(call.arguments, target_of, *rpc.type, arguments);
            !problem.empty()) {
            link.fail("it sent bad arguments to " + target->type().class_name() + "." + rpc.name + ": " + problem);
        } else if (!run_server_call(*target, rpc, arguments, &link.connection)) {
            refuse(rpc.name, "its validator refused the arguments");
        }
    });
}

const char* IncomingCalls::why_refused(const Link& link, const Object& target, const Rpc& rpc) const {
    if (rpc.kind != RpcKind::server) return "it is not a server RPC";
    if (!interest_.sees(target, link)) return "the caller does not see the object";
    const bool is_owner = (audience_of(*record_of(target)->actor, link.connection) & owner_audience) != 0;
    return rpc.open_to_all || is_owner ? nullptr : "the caller does not own the actor";
}

NetGuid IncomingCalls::guid_for_argument(const ObjectName& name, const Link& link) const {
    if (!name.base && name.path.empty()) return {};
    const Object* object = find(name);
    if (object == nullptr || !interest_.sees(*object, link)) return gone_guid;
    const NetGuid guid = package_map_.guid_for_reference(AnchorPtr::of(object));
    return guid ? guid : gone_guid;
}

Object* IncomingCalls::find(const ObjectName& name) const {
    std::span<const std::string> path = name.path;
    Object* object = package_map_.find(name.base);
    if (!name.base && !path.empty()) {
        object = engine_.find_package(path.front());
        path = path.subspan(1);
    }
    for (const std::string& part : path) {
        if (object != nullptr) object = find_by_stable_name(*object, part);
    }
    return object;
}

}  // namespace sheaf::detail
