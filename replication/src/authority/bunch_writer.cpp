#include "authority/bunch_writer.hpp"

#include "wire/packet_prefix.hpp"
#include "wire/trace_bits.hpp"
#include "wire/trace_content.hpp"

#include <algorithm>

namespace sheaf::detail {
namespace {

/// Kept free when calls are chosen, for the header and the ends of the lists.
constexpr std::size_t bunch_frame_bits = 16;
constexpr std::size_t unlimited_room = ~std::size_t{0};

}  // namespace

std::size_t BunchWriter::capacity_bits(const Link& link) {
    return link.max_packet_bytes * 8 - PacketStream::max_header_bits - PacketPrefix::max_bits - SlotSequence::max_bits -
           SlotSequence::end_bits - max_part_header_bits;
}

void BunchWriter::start_packet() {
    packet_stamp_ = ++last_stamp_;
    last_shape = 0;
    last_open_ = {};
}

bool BunchWriter::write_update(BitWriter& out, std::size_t room, Link& link, Slot slot, const EncodedContent& content) {
    const Channel& channel = link.channels[slot];
    if (content.bit_count + 1 > room) return false;
    ChannelExtras* extras = link.channels.find_extras(slot);
    SentPacket& packet = link.sent.current();
    const std::size_t first_call = packet.calls.size();

    start_calls(content);
    std::size_t unreliable_count = 0;
    if (extras != nullptr && extras->has_unsent_calls()) {
        const std::size_t call_room = room - std::min(room, content.bit_count + bunch_frame_bits);
        CallSequence calls(channel.actor->guid);
        const SendQueue<SharedCall>& queue = extras->reliable;
        for (std::uint64_t at = queue.next_unsent(); at < queue.end_sequence(); at = queue.next_unsent(at + 1)) {
            if (!add_call(calls, *channel.actor, *queue[at], at, call_room)) break;
            packet.calls.push_back({slot, channel.generation, at});
        }
        for (const SharedCall& call : extras->unreliable) {
            if (!add_call(calls, *channel.actor, *call, std::nullopt, call_room)) break;
            ++unreliable_count;
        }
        if (calls_.empty()) return false;
    }

    const bool is_plain = content.is_plain && calls_.empty();
    if (is_plain ? !write_plain(out, room, content) : !write_general(out, room, link, channel, content)) {
        packet.calls.resize(first_call);
        return false;
    }

    if (extras != nullptr) {
        for (const SentPacket::Piece& call : std::span(packet.calls).subspan(first_call))
            extras->reliable.mark_sent(call.number);
        extras->unreliable.erase(extras->unreliable.begin(),
                                 extras->unreliable.begin() + static_cast<std::ptrdiff_t>(unreliable_count));
    }
    link.channels.note_sent(slot);
    return true;
}

bool BunchWriter::write_plain(BitWriter& out, std::size_t room, const EncodedContent& content) {
    const bool repeats = content.short_update.repeats(last_shape);
    const BunchForm form = repeats ? BunchForm::repeat : BunchForm::plain;
    const BitView bits = repeats ? contents_.bare_values(content) : plain_fields(contents_.bits(content));
    if (code_of(form).size + bits.size > room) return false;
    write_bunch_form(out, form);
    out.append(bits);
    last_shape = content.short_update.shape;
    if (is_tracing_) start_trace(repeats ? content.traced_repeat.get() : content.traced.get());
    return true;
}

bool BunchWriter::write_general(BitWriter& out, std::size_t room, Link& link, const Channel& channel,
                                const EncodedContent& content) {
    std::vector<NetGuid>& exported = link.sent.current().exports;
    const std::size_t start = out.size();
    const std::size_t first_export = exported.size();
    const bool is_sibling = content.is_open && calls_.empty() && last_open_.actor &&
                            content.spawn == last_open_.spawn && channel.audience == last_open_.audience;
    write_bunch_form(out, is_sibling ? BunchForm::sibling : BunchForm::general);
    write_body(out, link, channel, content, packet_stamp_, exported, is_sibling ? last_open_.actor : NetGuid{});
    if (out.size() - start > room) {
        take_back_exports(exported, first_export);
        return false;
    }
    if (content.is_open) last_open_ = {content.spawn, channel.actor->guid, channel.audience};
    return true;
}

bool BunchWriter::write_bare_close(BitWriter& out, std::size_t room, Link& link, Slot slot) {
    Channel& channel = link.channels[slot];
    SentPacket& packet = link.sent.current();
    const std::size_t start = out.size();
    const std::size_t first_export = packet.exports.size();

    // A client that never had this channel must still be told which placed actor to destroy.
    const NetGuid guid = channel.actor->guid;
    const bool names_actor = channel.acked == 0 && channel.close == CloseReason::destroyed && guid.is_static();
    const BunchHeader header{.open = names_actor, .close = channel.close};
    Content& content = bare_content_;
    content.clear();
    content.blocks.push_back({.guid = guid});
    if (is_tracing_) traced_ = {.actor = guid};
    write_bunch_form(out, BunchForm::general);
    write_bunch_header(out, header);
    if (names_actor) {
        content.spawn = Spawn{SpawnKind::destroyed};
        if (const StaticExport* name = package_map_.find_export(guid)) {
            write_exports(out, link, std::array{NeededExport{name}}, packet_stamp_, packet.exports);
        }
    }
    out.write_bool(false);
    write_content(out, content);
    if (out.size() - start > room) {
        take_back_exports(packet.exports, first_export);
        return false;
    }
    if (is_tracing_) {
        trace_header(traced_, header);
        measure_content(traced_, content);
    }
    channel.close_in_flight = true;
    link.channels.note_close_sent(slot);
    return true;
}

void BunchWriter::write_body(BitWriter& out, Link& link, const Channel& channel, const EncodedContent& content,
                             std::uint64_t stamp, std::vector<NetGuid>& exported, NetGuid sibling_of) {
    BunchHeader header{.open = content.is_open, .close = channel.close, .has_calls = !calls_.empty()};
    if (content.is_complete) header.audience = channel.audience;
    if (is_tracing_) trace_header(traced_, header);
    if (content.broken_limit != nullptr) {
        const Object* object = channel.actor->object;
        link.fail((object != nullptr ? object->path() : "an actor") + " is larger than " + content.broken_limit +
                  " allows");
    }

    if (!sibling_of) write_bunch_header(out, header);
    write_exports(out, link, contents_.exports(content), stamp, exported);
    write_exports(out, link, call_exports_, stamp, exported);
    out.write_bool(false);
    BitView bits = contents_.bits(content);
    if (sibling_of) {
        const std::size_t start = out.size();
        write_spawn_head(out, content.spawn, channel.actor->guid, sibling_of);
        if (is_tracing_ && !traced_.content_spans.empty()) traced_.content_spans.front().bits = out.size() - start;
        bits = bits.slice(content.spawn_head_bits, bits.size - content.spawn_head_bits);
    }
    out.append(bits);
    if (!header.has_calls) return;
    out.append(calls_.view());
    CallSequence::write_end(out);
}

void BunchWriter::write_exports(BitWriter& out, const Link& link, std::span<const NeededExport> needed,
                                std::uint64_t stamp, std::vector<NetGuid>& exported) {
    for (const NeededExport& each : needed) {
        chain_.clear();
        if (!each.entry->guid.is_static()) chain_.push_back(each.entry);
        for (const StaticExport* entry = package_map_.find_export(each.entry->guid); entry != nullptr;
             entry = package_map_.find_export(entry->outer)) {
            if (entry->written_in == stamp || link.channels.has_export(entry->guid)) break;
            if (chain_.empty() && each.is_reference && !may_export(link, entry->guid)) break;
            entry->written_in = stamp;
            exported.push_back(entry->guid);
            chain_.push_back(entry);
        }
        if (chain_.empty()) continue;
        out.write_bool(true);
        write_export(out, chain_, chain_.back()->outer);
        if (is_tracing_)
            std::ranges::for_each(chain_.rbegin(), chain_.rend(),
                                  [&](const Export* entry) { trace_export(traced_, *entry); });
    }
}

bool BunchWriter::may_export(const Link& link, NetGuid target) {
    const Object* object = package_map_.find(target);
    if (object == nullptr) return false;
    if (interest_.sees(*object, link)) return true;
    // The reference waits for the open that will name its target, so the target must get a channel.
    while (record_of(*object) == nullptr) object = object->outer();
    records_.touch(*record_of(*object)->actor);
    return false;
}

void BunchWriter::take_back_exports(std::vector<NetGuid>& exported, std::size_t kept) {
    for (const NetGuid guid : std::span(exported).subspan(kept)) package_map_.find_export(guid)->written_in = 0;
    exported.resize(kept);
}

void BunchWriter::start_trace(const TracedBunch* content) {
    traced_ = content != nullptr ? *content : TracedBunch{.undescribed = true};
}

void BunchWriter::start_calls(const EncodedContent& content) {
    calls_.clear();
    call_exports_.clear();
    if (is_tracing_) start_trace(content.traced.get());
}

bool BunchWriter::add_call(CallSequence& calls, const ActorRecord& actor, const Call& call,
                           std::optional<std::uint64_t> sequence, std::size_t room) {
    if (call.arguments.bits.size() > room) return false;
    // A target may have died while the call waited.
    const auto is_dead = [&](NetGuid target) {
        return target && target != gone_guid && package_map_.find(target) == nullptr && actor.find(target) == nullptr;
    };
    std::optional<Call> mended;
    if (std::ranges::any_of(call.arguments.references, is_dead)) {
        std::ranges::replace_if(mended.emplace(call).arguments.references, is_dead, gone_guid);
    }
    const Call& written = mended ? *mended : call;

    const std::size_t start = calls_.size();
    calls.write(calls_, written, sequence);
    if (calls_.size() > room) {
        calls_.truncate(start);
        return false;
    }
    for (const NetGuid target : written.arguments.references) {
        if (const StaticExport* entry = package_map_.find_export(target)) call_exports_.push_back({entry, true});
    }
    if (is_tracing_) {
        const ObjectRecord* target = actor.find(call.target);
        trace_call(traced_, written, target != nullptr ? &target->layout->type : nullptr, calls_.size() - start);
    }
    return true;
}

void BunchWriter::pin(Link& link, Slot slot, bool with_departed) {
    ChannelTable& channels = link.channels;
    Channel& channel = channels[slot];
    ChannelExtras& extras = channels.extras(slot);
    ContentKey key{channel.acked, channel.audience, channel.audience_unacked, with_departed};
    // A pinned bunch is sure to be applied before whatever follows it.
    if (!extras.pinned.empty()) {
        key.baseline = extras.pinned.back().version;
        key.audience_changed = extras.pinned.back().audience_epoch != channel.audience_epoch;
    }
    const EncodedContent& content = contents_.get(*channel.actor, key);

    start_calls(content);
    CallSequence calls(channel.actor->guid);
    for (std::uint64_t at = extras.reliable.begin_sequence(); at < extras.reliable.end_sequence(); ++at) {
        add_call(calls, *channel.actor, *extras.reliable[at], at, unlimited_room);
    }
    for (const SharedCall& call : std::exchange(extras.unreliable, {})) {
        add_call(calls, *channel.actor, *call, std::nullopt, limits::server_to_client_call_bytes * 8);
    }

    PinnedBunch& bunch = extras.pinned.emplace_back();
    BitWriter body;
    write_body(body, link, channel, content, ++last_stamp_, bunch.exports);
    bunch.id = ++channels.last_pinned_id;
    bunch.bits.assign(body.view());
    channel.was_sent = true;
    bunch.version = channel.actor->version;
    bunch.audience_epoch = channel.audience_epoch;
    bunch.closes = channel.is_closing();
    bunch.calls = extras.reliable.drop_all();
    bunch.unacked = (body.size() + capacity_bits(link) - 1) / capacity_bits(link);
    bunch.parts.resize(bunch.unacked);
    if (is_tracing_) bunch.traced = std::make_unique<TracedBunch>(std::move(traced_));
    channels.pinned_bytes += bunch.bytes();
}

void BunchWriter::review(Link& link, Slot slot) {
    const Channel& channel = link.channels[slot];
    if (channel.actor == nullptr) return;
    const ActorRecord& actor = *channel.actor;
    const ChannelExtras* extras = link.channels.find_extras(slot);
    const bool has_pinned = extras != nullptr && !extras->pinned.empty();
    if (has_pinned && extras->pinned.back().closes) return;

    bool loses_target = false;
    bool awaits_departed = false;
    if (extras != nullptr && !actor.subobjects.empty()) {
        for (std::uint64_t at = extras->reliable.begin_sequence(); at < extras->reliable.end_sequence(); ++at) {
            const ObjectRecord* target = actor.find(extras->reliable[at]->target);
            if (target == nullptr) continue;
            awaits_departed = awaits_departed || target->has_departed;
            loses_target = loses_target || target->has_departed || !includes(target->audiences(), channel.audience);
        }
    }
    const bool has_calls = extras != nullptr && extras->has_calls();
    const bool owes_last_values = channel.was_sent && channel.close == CloseReason::destroyed && channel.is_behind();
    if (channel.is_closing() ? has_calls || owes_last_values : loses_target) {
        pin(link, slot, awaits_departed);
        link.channels.mark_pending(slot);
    } else if (channel.is_closing() && !channel.was_sent && !actor.is_missing_from_level()) {
        link.channels.free(slot);
    }
}

}  // namespace sheaf::detail
