#include "decode/sent_bunch_decoder.hpp"

#include "journal/value_tape.hpp"

#include <algorithm>
#include <limits>

namespace sheaf::detail {

void SentBunchDecoder::add_reliable(std::uint32_t connection, std::uint64_t id, const ReliableBunch& bunch) {
    reliable_bunch_ = &bunch;
    if (read_joined_body(bunch.bits, choose_actor(bunch.actor)))
        reliable_[{connection, id}] = {describe_body(body(), BunchForm::fragment, *this), BitString(bunch.bits)};
    reliable_bunch_ = nullptr;
}

void SentBunchDecoder::forget_connection(std::uint32_t connection) {
    reliable_.erase(reliable_.lower_bound({connection, 0}),
                    reliable_.upper_bound({connection, std::numeric_limits<std::uint64_t>::max()}));
}

void SentBunchDecoder::decode(std::uint32_t connection, BitView payload, FunctionRef<void(TracedBunch)> visit) {
    read_packet(payload, [&](bool is_read) {
        if (const std::optional<Fragment>& fragment = frame().fragment)
            visit(describe_fragment(connection, *fragment));
        else if (is_read)
            visit(describe_bunch(frame(), describe_body(body(), frame().form, *this)));
        else
            visit(describe_bunch(
                frame(), {{.actor = actor_ != nullptr ? actor_->self.guid() : NetGuid{}, .undescribed = true}}));
    });
}

std::size_t SentBunchDecoder::count_bunches(BitView payload) {
    std::size_t count = 0;
    read_packet(payload, [&](bool /*is_read*/) { ++count; });
    return count;
}

void SentBunchDecoder::read_packet(BitView payload, FunctionRef<void(bool)> visit) {
    if (payload.empty()) return;
    start(payload);
    while (next()) {
        const ChannelId channel = frame().channel;
        const Head head =
            choose_actor(channel < mirror_.channel_actors.size() ? mirror_.channel_actors[channel]
                                                                 : std::numeric_limits<std::uint32_t>::max());
        visit(frame().fragment || read_frame_body(head));
    }
}

BunchReader::Head SentBunchDecoder::choose_actor(std::uint32_t actor) {
    actor_ = actor < mirror_.actors.size() ? &mirror_.actors[actor] : nullptr;
    if (actor_ == nullptr) return {};
    const TracedClass* type = actor_->self.type();
    return {.actor = actor_->self.guid(), .plan = type != nullptr ? ClassPlan(type->plans) : ClassPlan()};
}

TracedBunch SentBunchDecoder::describe_fragment(std::uint32_t connection, const Fragment& fragment) {
    const auto described = reliable_.find({connection, fragment.message_id});
    const bool is_known = described != reliable_.end();
    if (is_known && fragment.count == 1) return describe_bunch(frame(), described->second.body);

    // Of a split bunch, only the first send of the last fragment lists the body.
    if (is_known && fragment.index + 1 == fragment.count && !described->second.body.spans.empty()) {
        Described whole = std::exchange(described->second, {});
        return describe_bunch(frame(), std::move(whole.body), whole.bits.view());
    }
    return describe_bunch(frame(),
                          {{.actor = actor_ != nullptr ? actor_->self.guid() : NetGuid{}, .undescribed = !is_known}});
}

const MirroredObject* SentBunchDecoder::object_of(const Block& block) const {
    if (actor_ == nullptr || block.kind == BlockKind::remove) return nullptr;
    if (block.guid == actor_->self.guid()) return &actor_->self;
    if (reliable_bunch_ != nullptr && block.kind != BlockKind::update) {
        const auto retained = reliable_bunch_->retained.find(block.guid);
        if (retained != reliable_bunch_->retained.end()) return &retained->second;
    }
    const auto found = actor_->subobjects.find(static_cast<std::uint32_t>(block.number));
    return found != actor_->subobjects.end() && found->second.guid() == block.guid ? &found->second : nullptr;
}

bool SentBunchDecoder::identify(Block& block) const {
    const MirroredObject* object = object_of(block);
    if (object == nullptr || object->type() == nullptr) return false;
    block.plan = object->type()->plans;
    return true;
}

bool SentBunchDecoder::identify_numbered(Block& block) {
    if (actor_ == nullptr) return false;
    const auto found = actor_->subobjects.find(static_cast<std::uint32_t>(block.number));
    if (found == actor_->subobjects.end()) return false;
    block.guid = found->second.guid();
    return identify(block);
}

std::string SentBunchDecoder::class_name(const Block& block) const {
    const MirroredObject* object = object_of(block);
    const bool is_bare_close = reliable_bunch_ != nullptr && reliable_bunch_->is_bare_close;
    return object != nullptr && object->type() != nullptr && !is_bare_close ? object->type()->name : std::string();
}

Value::Field SentBunchDecoder::describe(const Block& block, const Field& field) const {
    // A block has fields only if it was read by its object's class.
    return object_of(block)->sent(field);
}

NamedCall SentBunchDecoder::describe(const Call& call, const Content& /*content*/) const {
    const std::vector<NetGuid>& sent = call.arguments.references;
    // A target that is destroyed while the call waits is sent as gone.
    const auto has_become = [](NetGuid queued, NetGuid now) { return queued == now || now == gone_guid; };
    const std::uint64_t hash = hash_of_call(call.target, call.rpc, call.arguments.bits.view());
    for (auto each = mirror_.calls.lower_bound({hash, 0}); each != mirror_.calls.end() && each->first.first == hash;
         ++each) {
        const AuthorityMirror::QueuedCall& queued = each->second;
        if (!std::ranges::equal(queued.references, sent, has_become)) continue;
        const auto live = queued.references != sent ? std::optional(std::span(sent)) : std::nullopt;
        return {queued.class_name, {queued.name, queued.is_reliable, play_tape(queued.arguments, live)}};
    }
    return unknown_call(call.rpc);
}

}  // namespace sheaf::detail
