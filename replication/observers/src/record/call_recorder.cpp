#include "record/call_recorder.hpp"

#include "values/object_lookup.hpp"

#include <set>

namespace sheaf::detail {

CallRecorder::CallRecorder(const AuthorityView& view, FrameWriter& frames) : view_(view), frames_(frames) {
    std::set<const Call*> seen;
    view.calls.for_each_call([&](const SharedCall& call) {
        const Object* target = view.package_map.find(call->target);
        if (target != nullptr && seen.insert(call.get()).second) record_encoded(call, target->type());
    });
}

void CallRecorder::record_encoded(const SharedCall& call, const Class& type) {
    const Queued& queued = queued_.emplace_back(
        Queued{call, hash_of_call(call->target, call->rpc, call->arguments.bits.view()), ++last_serial_});
    FrameOut& out = frames_.begin(Entry::call_encoded);
    out.fixed(queued.hash, 8);
    out.natural(queued.serial);
    out.natural(call->arguments.references.size());
    for (const NetGuid target : call->arguments.references) out.guid(target);
    put_named(out, type, call->rpc, call->arguments);
}

void CallRecorder::record_received(const ClientConnection& client, const PieceView& piece, const CallView* call) {
    FrameOut& out = frames_.begin(Entry::piece_received);
    out.natural(client.player.id());
    out.natural(piece.packet);
    put_bits(out, piece.bits);
    out.natural(piece.payload_bits);
    out.byte(call != nullptr);
    if (call == nullptr) return;

    const Class& type = call->target.type();
    out.guid(channel_head_of(call->target).net_guid());
    out.guid(call->target.net_guid());
    out.natural(call->bits);
    put_optional(out, call->id);
    out.byte(type.info().rpcs[call->rpc].request != nullptr);
    put_named(out, type, call->rpc, call->arguments);
}

void CallRecorder::put_named(FrameOut& out, const Class& type, std::size_t rpc, const Blob& arguments) {
    const Rpc& described = type.info().rpcs[rpc];
    out.text(type.class_name());
    out.text(described.name);
    out.byte(described.reliable);
    out.text(frames_.tapes().of(arguments, *described.type, {}, view_.engine));
}

void CallRecorder::forget_finished() {
    // Waiting until the list has doubled keeps the cost for each call constant, however long some of them wait.
    if (queued_.size() <= 2 * kept_last_time_) return;
    std::erase_if(queued_, [&](const Queued& each) {
        if (!each.call.expired()) return false;
        FrameOut& out = frames_.begin(Entry::call_ended);
        out.fixed(each.hash, 8);
        out.natural(each.serial);
        return true;
    });
    kept_last_time_ = queued_.size();
}

}  // namespace sheaf::detail
