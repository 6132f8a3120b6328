#include "authority/receive/call_receiver.hpp"

#include "values/object_lookup.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/engine.hpp>

namespace sheaf::detail {
namespace {

/// `target` has a record.
Connection& caller_of(const Object& target, const ClientConnection& client) {
    return ConnectionAccess::caller_for(client.player, record_of(target)->actor->as_actor());
}

}  // namespace

void CallReceiver::add_connection(const ClientConnection& client, std::size_t calls_per_second) {
    if (client.index == callers_.size()) callers_.emplace_back();
    callers_[client.index] = Caller{call_rate_of_receiver(calls_per_second)};
}

void CallReceiver::restart(const ClientConnection& client, std::uint64_t first_call) {
    Caller& caller = *callers_[client.index];
    caller.next_id = first_call;
    caller.first_packet = ~PacketNumber{0};
    caller.restart = {client.stream.next_number(), first_call};
}

void CallReceiver::receive(ClientConnection& client, std::span<const std::uint8_t> packet, NetTime now) {
    if (client.fault()) return;
    BitReader in(packet);
    const std::optional<PacketNumber> number = client.stream.read_header(in, now);
    const bool has_calls = number && in.read_bool();
    // Without an ack, the client keeps its reliable calls.
    if (has_calls && *number < callers_[client.index]->first_packet) return;
    const BitView payload{packet.data(), in.position(), has_calls ? in.remaining() : 0};

    std::vector<ReadyCall> ready;
    for (std::size_t start = in.position(); has_calls; start = in.position()) {
        const std::optional<CallPiece> piece = read_call_piece(in);
        if (!piece) break;
        const PieceView view{*number, {packet.data(), start, in.position() - start}, piece->fragment.bits.size};
        const std::size_t first_ready = ready.size();
        const Result<bool> is_whole = take_piece(*callers_[client.index], *piece, *number, ready);
        if (!is_whole) return client.fail(is_whole.error());
        if (*is_whole) {
            ready[first_ready].piece = view;
        } else {
            for (AuthorityObserver* observer : observers_) observer->on_call_received(client, view, nullptr);
        }
    }
    if (in.failed()) return client.fail("it sent a malformed packet");
    if (!number) return;
    client.stream.accept(*number, has_calls);

    callers_[client.index]->rate.refill(now);
    for (const ReadyCall& call : ready) {
        if (!callers_[client.index]->rate.take())
            client.fail("it made more calls than ServerOptions::calls_per_second allows");
        if (client.fault() || client.player.kick_reason()) break;
        // Handlers and validators have guards of their own. This one catches what the arguments' types throw.
        if (!run_callback(client.player, "reading its call", [&] { run(client, call); }))
            client.fail("it sent arguments that the game could not read");
    }
    for (AuthorityObserver* observer : observers_)
        observer->on_packet_received(client, {*number, packet.size(), payload});
}

Result<bool> CallReceiver::take_piece(Caller& caller, const CallPiece& piece, PacketNumber packet,
                                      std::vector<ReadyCall>& ready) {
    const Fragment& fragment = piece.fragment;
    if (!piece.is_reliable) {
        ready.push_back({BitString(fragment.bits), {packet}});
        return true;
    }
    if (fragment.message_id < caller.next_id) return false;
    const bool is_whole = fragment.count == 1 && fragment.message_id == caller.next_id;

    Reassembler& call = caller.waiting.try_emplace(fragment.message_id, fragment.count).first->second;
    const std::optional<std::size_t> added = call.add(fragment);
    if (!added) return Error{"it mixed the fragments of two calls"};
    caller.waiting_bytes += *added;
    if (call.bytes() > limits::client_to_server_call_bytes)
        return Error{"it sent a call that is larger than limits::client_to_server_call_bytes"};

    for (auto next = caller.waiting.begin();
         next != caller.waiting.end() && next->first == caller.next_id && next->second.is_complete();
         next = caller.waiting.erase(next), ++caller.next_id) {
        ready.push_back({BitString(next->second.join().view()), {packet}, next->first});
        caller.waiting_bytes -= next->second.bytes();
    }
    if (!QueueLoad{caller.waiting.size(), caller.waiting_bytes}.is_plausible())
        return Error{"it sent more calls out of order than limits::queued_calls allows"};
    return is_whole;
}

void CallReceiver::run(ClientConnection& client, const ReadyCall& ready) {
    BitReader in(ready.bits.view());
    const ServerCall wire = read_server_call(in);
    if (in.failed() || (wire.is_request && !ready.id)) return client.fail("it sent a malformed call");

    Object* target = find(wire.target);
    const auto report = [&](std::string_view rpc, std::string_view reason, bool is_logged = true) {
        const ReceivedCall received{wire.target.base, wire.target.path, wire.rpc, ready.piece.packet, ready.id};
        const RefusedCall refused{client.player.id(), target, rpc, reason, &received};
        for (AuthorityObserver* observer : observers_) observer->on_call_refused(refused);
        client.refusals.add(refused, is_logged);
    };
    const auto refuse = [&](std::string_view rpc, std::string_view reason, bool is_logged = true) {
        report(rpc, reason, is_logged);
        if (wire.is_request)
            callers_[client.index]->refused_requests.push_back({ready.id.value_or(0), std::string(reason)});
    };
    if (target == nullptr || record_of(*target) == nullptr || target->is_destroying()) {
        target = nullptr;
        return refuse("", "its object does not exist");
    }
    const std::vector<Rpc>& rpcs = target->type().info().rpcs;
    if (wire.rpc >= rpcs.size() || wire.is_request != (rpcs[wire.rpc].request != nullptr))
        return client.fail("it called an RPC that " + target->type().class_name() + " lacks");
    const Rpc& rpc = rpcs[wire.rpc];

    Blob blob{BitString(wire.arguments)};
    for (const ObjectName& name : wire.references) blob.references.push_back(guid_for_argument(name, client));
    const CallView view{*target, wire.rpc, blob, ready.bits.size(), ready.id};
    for (AuthorityObserver* observer : observers_) observer->on_call_received(client, ready.piece, &view);

    if (is_ignoring_) {
        // Calls are always on their way when a match ends, so this is no cause for a warning.
        if (rpc.reliable) refuse(rpc.name, "the match is over", false);
        return;
    }
    if (const Result<> allowed = check_rights(client, *target, rpc); !allowed) return refuse(rpc.name, allowed.error());

    rpc.type->with_temporary([&](void* arguments) {
        const auto target_of = [&](NetGuid guid) { return AnchorPtr::of(package_map_.find(guid)); };
        if (const Result<> decoded = decode_blob(blob, target_of, *rpc.type, arguments, {}, &engine_); !decoded) {
            client.fail("it sent bad arguments to " + target->type().class_name() + "." + rpc.name + ": " +
                        decoded.error());
            return;
        }
        bool is_valid = true;
        if (!wire.is_request)
            is_valid = run_server_call(*target, rpc, arguments, &caller_of(*target, client));
        else if (const Result<CallRouter::AnswerPlace> place = router_.reserve_answer(*record_of(*target), client))
            is_valid = run_request(client, *target, rpc, arguments, ready.id.value_or(0), *place);
        else
            refuse(rpc.name, place.error());
        if (!is_valid) report(rpc.name, "its validator refused the arguments");
    });
}

bool CallReceiver::run_request(ClientConnection& client, Object& target, const Rpc& rpc, const void* arguments,
                               std::uint64_t id, const CallRouter::AnswerPlace& place) {
    bool is_valid = false;
    rpc.answer().type->with_temporary([&](void* answer) {
        ties_.begin_request(*record_of(target)->actor);
        is_valid = run_server_call(target, rpc, arguments, &caller_of(target, client), answer);
        ties_.end_request(client);
        rpc.request->set_id(answer, id);
        router_.send_answer(place, client, target, rpc, answer);
    });
    return is_valid;
}

Result<> CallReceiver::check_rights(const ClientConnection& client, const Object& target, const Rpc& rpc) const {
    if (rpc.kind != RpcKind::server) return Error{"it is not a server RPC"};
    if (!interest_.sees(target, client)) return Error{"the caller does not see the object"};
    const bool is_owner = (roles_of(*record_of(target)->actor, client.player) & owner_role) != 0;
    if (!rpc.open_to_all && !is_owner) return Error{"the caller does not own the actor"};
    const Connection& caller = caller_of(target, client);
    if (caller.kick_reason() || caller.is_destroying()) return Error{"the caller has left"};
    return {};
}

NetGuid CallReceiver::guid_for_argument(const ObjectName& name, const ClientConnection& client) const {
    if (!name.base && name.path.empty()) return {};
    const Object* object = find(name);
    if (object == nullptr || !interest_.sees(*object, client)) return gone_guid;
    const NetGuid guid = package_map_.guid_for_reference(AnchorPtr::of(object));
    return guid ? guid : gone_guid;
}

Object* CallReceiver::find(const ObjectName& name) const {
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
