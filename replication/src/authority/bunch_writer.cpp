#include "authority/bunch_writer.hpp"

#include "wire/packet_prefix.hpp"
#include "wire/trace_bits.hpp"
#include "wire/trace_content.hpp"

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

/// Kept free when calls are chosen, for the header and the ends of the lists.
constexpr std::size_t bunch_frame_bits = 16;
constexpr std::size_t unlimited_room = ~std::size_t{0};
/// A pinned bunch shares longer arguments with their call, and copies shorter ones.
constexpr std::size_t most_copied_argument_bits = 2048;

/// Whether a pinned bunch should go on being sent. If its channel is closing, a bare close will follow it.
bool is_still_due(const PinnedBunch& bunch, const Channel& channel, const ChannelExtras& extras) {
    if (!includes(bunch.audiences, channel.audience)) return false;
    if (!channel.is_closing()) return true;
    if (bunch.calls_end != extras.reliable.end_sequence() || !extras.unreliable.empty()) return false;
    if (channel.close != CloseReason::destroyed) return !extras.reliable.empty();
    return bunch.version >= channel.actor->version_for[channel.audience] &&
           bunch.audience_epoch == channel.audience_epoch;
}

}  // namespace

std::size_t BunchWriter::capacity_bits(const Link& link) {
    return link.max_packet_bytes * 8 - PacketStream::max_header_bits - PacketPrefix::max_bits - SlotSequence::max_bits -
           SlotSequence::end_bits - max_fragment_header_bits;
}

void BunchWriter::start_packet() {
    in_packet_.clear();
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
            if (!add_call(calls, *channel.actor, queue[at], at, call_room)) break;
            packet.calls.push_back({slot, channel.generation, at});
        }
        for (const SharedCall& call : extras->unreliable) {
            if (!add_call(calls, *channel.actor, call, std::nullopt, call_room)) break;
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
        if (extras->unreliable.empty()) extras->targets.forget_unreliable();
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
    write_head(out, link, channel, content, in_packet_, exported, is_sibling);
    BitView bits = contents_.bits(content);
    if (is_sibling) {
        const std::size_t head_start = out.size();
        write_spawn_head(out, content.spawn, channel.actor->guid, last_open_.actor);
        if (is_tracing_ && !traced_.content_spans.empty()) traced_.content_spans.front().bits = out.size() - head_start;
        bits = bits.slice(content.spawn_head_bits, bits.size - content.spawn_head_bits);
    }
    out.append(bits);
    if (!calls_.empty()) {
        out.append(calls_.view());
        CallSequence::write_end(out);
    }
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
            write_exports(out, link, channel, std::array{NeededExport{name}}, in_packet_, packet.exports);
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

void BunchWriter::write_head(BitWriter& out, Link& link, const Channel& channel, const EncodedContent& content,
                             GuidSet& written, std::vector<NetGuid>& exported, bool is_sibling) {
    BunchHeader header{.open = content.is_open, .close = channel.close, .has_calls = !calls_.empty()};
    if (content.is_complete) header.audience = channel.audience;
    if (is_tracing_) trace_header(traced_, header);
    if (content.broken_limit != nullptr) {
        const Object* object = channel.actor->object;
        link.fail((object != nullptr ? object->path() : "an actor") + " is larger than " + content.broken_limit +
                  " allows");
    }

    if (!is_sibling) write_bunch_header(out, header);
    write_exports(out, link, channel, contents_.exports(content), written, exported);
    write_exports(out, link, channel, call_exports_, written, exported);
    out.write_bool(false);
}

void BunchWriter::write_exports(BitWriter& out, const Link& link, const Channel& channel,
                                std::span<const NeededExport> needed, GuidSet& written,
                                std::vector<NetGuid>& exported) {
    for (const NeededExport& each : needed) {
        chain_.clear();
        if (!each.entry->guid.is_static()) chain_.push_back(each.entry);
        for (const StaticExport* entry = package_map_.find_export(each.entry->guid); entry != nullptr;
             entry = package_map_.find_export(entry->outer)) {
            const bool is_repeated = each.is_repeated && chain_.empty();
            if (written.contains(entry->guid) || (link.channels.has_export(entry->guid) && !is_repeated)) break;
            if (chain_.empty() && each.is_reference && !may_export(link, channel, entry->guid)) break;
            written.insert(entry->guid);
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

bool BunchWriter::may_export(const Link& link, const Channel& channel, NetGuid target) {
    const Object* object = package_map_.find(target);
    if (object == nullptr) return false;
    const Object* carrier = object;
    while (carrier != nullptr && record_of(*carrier) == nullptr) carrier = carrier->outer();
    if (carrier == nullptr) return true;
    ActorRecord& actor = *record_of(*carrier)->actor;
    // The client must have the target's world by the time that it reads this.
    const bool has_world = actor.world <= std::max(link.channels.loaded_world(), channel.actor->world);
    if (has_world && interest_.is_known_to_see(*object, link)) return true;
    // The reference waits for the open that will name its target, so the target must get a channel.
    if (actor.is_untouched) wanted_.push_back(&actor);
    return false;
}

void BunchWriter::request_channels() {
    for (ActorRecord* actor : wanted_) records_.touch(*actor);
    wanted_.clear();
}

void BunchWriter::take_back_exports(std::vector<NetGuid>& exported, std::size_t kept) {
    for (const NetGuid guid : std::span(exported).subspan(kept)) in_packet_.erase(guid);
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

bool BunchWriter::add_call(CallSequence& calls, const ActorRecord& actor, const SharedCall& shared,
                           std::optional<std::uint64_t> sequence, std::size_t room) {
    const Call& call = *shared;
    if (call.arguments.bits.size() > room) return false;
    const auto find_target = [&](NetGuid guid) {
        const ObjectRecord* record = actor.find(guid);
        const PartingObject* parting = record == nullptr ? find_parting(parting_, guid) : nullptr;
        return parting != nullptr ? &parting->record : record;
    };
    // A target may have died while the call waited.
    const auto is_dead = [&](NetGuid target) {
        return target && target != gone_guid && package_map_.find(target) == nullptr && find_target(target) == nullptr;
    };
    std::optional<Call> mended;
    if (std::ranges::any_of(call.arguments.references, is_dead)) {
        std::ranges::replace_if(mended.emplace(call).arguments.references, is_dead, gone_guid);
    }
    const Call& written = mended ? *mended : call;

    const std::size_t start = calls_.size();
    const bool is_spliced = call_splices_ && call.arguments.bits.size() > most_copied_argument_bits;
    if (is_spliced)
        calls.write_head(calls_, written, sequence);
    else
        calls.write(calls_, written, sequence);
    if (calls_.size() > room) {
        calls_.truncate(start);
        return false;
    }
    if (is_spliced) call_splices_->push_back({calls_.size(), SharedBits(shared, &call.arguments.bits)});
    for (const NetGuid target : written.arguments.references) {
        if (const StaticExport* entry = package_map_.find_export(target)) call_exports_.push_back({entry, true});
    }
    if (is_tracing_) {
        const ObjectRecord* target = find_target(call.target);
        trace_call(traced_, written, target != nullptr ? &target->layout->type : nullptr,
                   calls_.size() - start + (is_spliced ? call.arguments.bits.size() : 0));
    }
    return true;
}

void BunchWriter::pin(Link& link, Slot slot) {
    ChannelTable& channels = link.channels;
    Channel& channel = channels[slot];
    ChannelExtras& extras = channels.extras(slot);
    assert(!extras.pinned);

    parting_ = extras.targets.parting();
    const ContentKey key{channel.acked, channel.audience, channel.audience_unacked, channel.was_sent};
    const EncodedContent& content =
        parting_.empty() ? contents_.get(*channel.actor, key) : contents_.get_with(parting_, *channel.actor, key);

    start_calls(content);
    call_splices_.emplace();
    CallSequence calls(channel.actor->guid);
    for (std::uint64_t at = extras.reliable.begin_sequence(); at < extras.reliable.end_sequence(); ++at) {
        add_call(calls, *channel.actor, extras.reliable[at], at, unlimited_room);
    }
    for (const SharedCall& call : std::exchange(extras.unreliable, {})) {
        add_call(calls, *channel.actor, call, std::nullopt, limits::server_to_client_call_bytes * 8);
    }

    std::vector<NetGuid> exports;
    BitRope bits;
    BitWriter head;
    GuidSet written;
    write_head(head, link, channel, content, written, exports);
    if (!calls_.empty()) CallSequence::write_end(calls_);
    bits.append(head.view());
    bits.append(contents_.rope(content));
    bits.append(calls_.view(), *call_splices_);
    call_splices_.reset();
    parting_.clear();
    extras.targets.forget_unreliable();

    channel.was_sent = true;
    extras.pinned =
        std::make_unique<PinnedBunch>(Fragmenter(++channels.last_pinned_id, std::move(bits), capacity_bits(link)));
    PinnedBunch& bunch = *extras.pinned;
    bunch.exports = std::move(exports);
    bunch.version = channel.actor->version;
    bunch.audience_epoch = channel.audience_epoch;
    bunch.audiences = content.audiences;
    bunch.subobjects.assign(contents_.subobjects(content).begin(), contents_.subobjects(content).end());
    bunch.closes = channel.is_closing();
    bunch.calls_end = extras.reliable.end_sequence();
    if (is_tracing_) bunch.traced = std::make_unique<TracedBunch>(std::move(traced_));
    channels.pinned_bytes += bunch.bytes();
}

void BunchWriter::review(Link& link, Slot slot) {
    const Channel& channel = link.channels[slot];
    if (channel.actor == nullptr) return;
    const ActorRecord& actor = *channel.actor;
    ChannelExtras* extras = link.channels.find_extras(slot);

    if (extras != nullptr && extras->pinned) {
        if (extras->pinned->closes) return;
        for (const NetGuid guid : extras->pinned->subobjects) {
            if (const ObjectRecord* record = actor.find(guid)) extras->pinned->audiences &= record->audiences();
        }
        if (is_still_due(*extras->pinned, channel, *extras)) return;
        link.channels.unpin(slot);
    }
    if (!channel.is_closing()) return;

    // Unreliable calls alone are not worth a wait, a world's load, or more than a packet of a hidden actor's state.
    const auto is_worth_unreliable = [&] {
        return !channel.is_held &&
               (channel.close != CloseReason::irrelevant || content_for(link, slot).bit_count <= capacity_bits(link));
    };
    const bool has_calls =
        extras != nullptr && (!extras->reliable.empty() || (!extras->unreliable.empty() && is_worth_unreliable()));
    const bool owes_last_values = channel.was_sent && channel.close == CloseReason::destroyed && channel.is_behind();
    if (has_calls || owes_last_values) {
        pin(link, slot);
        link.channels.mark_pending(slot);
    } else if (!channel.was_sent && !actor.is_missing_from_level()) {
        link.channels.free(slot);
    }
}

}  // namespace sheaf::detail
