#include "authority/pack/bunch_writer.hpp"

#include "authority/encode/ready_bunch.hpp"
#include "authority/interest/interest.hpp"
#include "wire/bunch_codec.hpp"
#include "wire/content_writer.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

/// Kept free when calls are chosen, for the header and the ends of the lists.
constexpr std::size_t bunch_frame_bits = 16;
constexpr std::size_t unlimited_room = ~std::size_t{0};
/// A reliable bunch shares longer arguments with their call, and copies shorter ones.
constexpr std::size_t most_copied_argument_bits = 2048;

std::uint32_t first_call_of(const ClientConnection& client, ChannelSlot channel) {
    const ChannelQueue* queue = client.queues.find(channel);
    return queue != nullptr ? queue->first_call : 0;
}

}  // namespace

std::size_t BunchWriter::capacity_bits(const ClientConnection& client) {
    return client.max_packet_bytes * 8 - PacketStream::max_header_bits - PacketPrefix::max_bits -
           ChannelSequence::max_bits - ChannelSequence::end_bits - JointTag::max_bits - max_fragment_header_bits;
}

void BunchWriter::start_packet() {
    packet_exports_.clear();
    last_open_ = {};
}

bool BunchWriter::write_update(BitWriter& out, std::size_t room, ClientConnection& client, ChannelSlot channel,
                               const EncodedContent& content) {
    if (content.bit_count + 1 > room) return false;
    ChannelQueue* queue = client.withholds_calls(channel) ? nullptr : client.queues.find(channel);
    std::vector<SentPacket::Reliable>& sent_calls = client.in_flight.current().calls;
    const std::size_t first_call = sent_calls.size();
    std::size_t unreliable_count = 0;

    clear_calls();
    if (queue != nullptr && queue->has_unsent_calls()) {
        const std::size_t call_room = room - std::min(room, content.bit_count + bunch_frame_bits);
        add_unsent_calls(client.channels.actor(channel), *queue, call_room, [&](std::optional<std::uint64_t> sequence) {
            if (sequence)
                sent_calls.push_back({channel, client.channels[channel].generation, *sequence});
            else
                ++unreliable_count;
        });
        if (calls_.empty()) return false;
    }

    if (!write_general(out, room, client, channel, content)) {
        sent_calls.resize(first_call);
        return false;
    }
    if (queue == nullptr) return true;

    for (const SentPacket::Reliable& call : std::span(sent_calls).subspan(first_call))
        queue->reliable_calls.on_sent(call.number);
    std::vector<SharedCall>& unreliable = queue->unreliable_calls;
    unreliable.erase(unreliable.begin(), unreliable.begin() + static_cast<std::ptrdiff_t>(unreliable_count));
    if (unreliable.empty()) queue->targets.forget_unreliable();
    return true;
}

bool BunchWriter::write_general(BitWriter& out, std::size_t room, ClientConnection& client, ChannelSlot channel,
                                const EncodedContent& content) {
    const NetGuid actor = client.channels.actor(channel).guid;
    const Audience audience = client.channels[channel].audience;
    std::vector<NetGuid>& exported = client.in_flight.current().exports;
    const std::size_t start = out.size();
    const std::size_t first_export = exported.size();

    const bool is_sibling = content.is_open && calls_.empty() && last_open_.actor &&
                            content.spawn == last_open_.spawn && client.channels.roles(channel) == audience &&
                            audience == last_open_.audience && first_call_of(client, channel) == 0 &&
                            !client.spawn_key_of(channel);
    write_bunch_form(out, is_sibling ? BunchForm::sibling : BunchForm::general);
    write_head(out, client, channel, content, {packet_exports_, exported}, is_sibling);
    BitView bits = contents_.encoder().bits(content);
    if (is_sibling) {
        write_spawn_head(out, content.spawn, actor, last_open_.actor);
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
    if (content.is_open) last_open_ = {content.spawn, actor, audience};
    return true;
}

bool BunchWriter::write_missing_actor(BitWriter& out, std::size_t room, ClientConnection& client, ChannelSlot channel) {
    std::vector<NetGuid>& exported = client.in_flight.current().exports;
    const std::size_t start = out.size();
    const std::size_t first_export = exported.size();
    write_bunch_form(out, BunchForm::general);
    write_missing_body(out, client, channel, {packet_exports_, exported});
    const bool fits = out.size() - start <= room;
    if (!fits) take_back_exports(exported, first_export);
    return fits;
}

void BunchWriter::write_missing_body(BitWriter& out, const ClientConnection& client, ChannelSlot channel,
                                     WrittenExports written) {
    const NetGuid actor = client.channels.actor(channel).guid;
    write_bunch_header(out, {.open = true, .close = CloseReason::destroyed});
    if (const Export* name = package_map_.find_export(actor))
        write_exports(
            out, client, channel,
            std::array{NeededExport{.entry = name, .is_repeated = client.channels.actor(channel).is_in_added_level}},
            written);
    out.write_bool(false);
    BitWriter no_values;
    ContentWriter content(out, no_values, actor);
    content.spawn({SpawnKind::destroyed});
    content.finish();
}

void BunchWriter::make_reliable_close(ClientConnection& client, ChannelSlot channel) {
    BitWriter body;
    GuidSet export_set;
    std::vector<NetGuid> exports;
    if (client.must_name_actor(channel)) {
        write_missing_body(body, client, channel, {export_set, exports});
    } else {
        constexpr std::size_t form_bits = code_of(BunchForm::general).size;
        const BitView whole = bare_close(client.channels[channel].close).whole;
        body.append(whole.slice(form_bits, whole.size - form_bits));
    }
    BitRope bits;
    bits.append(body.view());
    ChannelQueue& queue = client.activate_queue(channel);
    const std::uint64_t id = queue.close_id != 0 ? queue.close_id : client.queues.next_bunch_id();
    client.queues.set_reliable_bunch(queue, {.fragments = Fragmenter(id, std::move(bits), capacity_bits(client)),
                                             .closes = true,
                                             .exports = std::move(exports),
                                             .is_bare_close = true});
    outbox_.add_reliable_bunch(client, channel);
}

bool BunchWriter::is_too_large(const ClientConnection& client, ChannelSlot channel, const EncodedContent& content) {
    return content.bit_count > capacity_bits(client) / (client.has_calls_to_send(channel) ? 2 : 1);
}

std::size_t BunchWriter::most_bits_of_update(ClientConnection& client, ChannelSlot channel) {
    const std::size_t room = capacity_bits(client);
    clear_calls();
    if (client.has_calls_to_send(channel) &&
        add_unsent_calls(client.channels.actor(channel), *client.queues.find(channel), room,
                         [](auto /*sequence*/) {}) == Fit::some)
        return room + 1;
    const EncodedContent& content = content_for(client, channel);
    BitWriter head;
    GuidSet export_set;
    std::vector<NetGuid> exports;
    write_head(head, client, channel, content, {export_set, exports}, false);
    return bunch_frame_bits + head.size() + content.bit_count + calls_.size();
}

BunchWriter::Fit BunchWriter::add_unsent_calls(const ActorRecord& actor, const ChannelQueue& queue, std::size_t room,
                                               FunctionRef<void(std::optional<std::uint64_t>)> added) {
    Fit fit = Fit::all;
    CallSequence calls(actor.guid);
    const ReliableQueue<SharedCall>& reliable = queue.reliable_calls;
    for (std::uint64_t at = reliable.next_unsent(); at < reliable.end_sequence() && fit == Fit::all;
         at = reliable.next_unsent(at + 1)) {
        if (add_call(calls, actor, reliable[at], at, room))
            added(at);
        else
            fit = Fit::some;
    }
    for (const SharedCall& call : queue.unreliable_calls) {
        if (!add_call(calls, actor, call, std::nullopt, room)) return Fit::some;
        added(std::nullopt);
    }
    return fit;
}

void BunchWriter::make_reliable(ClientConnection& client, ChannelSlot channel) {
    const ActorRecord& actor = client.channels.actor(channel);
    ChannelQueue& queue = client.activate_queue(channel);
    retained_ = queue.targets.retained();
    std::vector<std::shared_ptr<const RetainedObject>> copies = queue.targets.share_retained();
    const EncodedContent& content = retained_.empty() ? content_for(client, channel)
                                                      : contents_.get_with(retained_, actor, key_for(client, channel));

    clear_calls();
    call_splices_.emplace();
    CallSequence calls(actor.guid);
    const ReliableQueue<SharedCall>& reliable = queue.reliable_calls;
    const bool takes_calls = !retained_.empty() || !client.withholds_calls(channel);
    const std::uint64_t calls_end = takes_calls ? reliable.end_sequence() : reliable.begin_sequence();
    for (std::uint64_t at = reliable.begin_sequence(); at < calls_end; ++at)
        add_call(calls, actor, reliable[at], at, unlimited_room);
    if (takes_calls) {
        for (const SharedCall& call : std::exchange(queue.unreliable_calls, {}))
            add_call(calls, actor, call, std::nullopt, limits::server_to_client_call_bytes * 8);
    }

    BitWriter head;
    GuidSet export_set;
    std::vector<NetGuid> exports;
    write_head(head, client, channel, content, {export_set, exports}, false);
    if (!calls_.empty()) CallSequence::write_end(calls_);
    BitRope bits;
    bits.append(head.view());
    bits.append(contents_.encoder().rope(content));
    bits.append(calls_.view(), *call_splices_);
    call_splices_.reset();
    retained_.clear();

    if (takes_calls) queue.targets.forget_unreliable();
    client.baselines.on_sent(channel);
    const std::span<const NetGuid> subobjects = contents_.encoder().subobjects(content);
    client.queues.set_reliable_bunch(
        queue, {.fragments = Fragmenter(client.queues.next_bunch_id(), std::move(bits), capacity_bits(client)),
                .version = actor.version,
                .audience_epoch = client.channels[channel].audience_epoch,
                .closes = client.channels[channel].is_closing(),
                .calls_end = calls_end,
                .condition = content.condition,
                .exports = std::move(exports),
                .subobjects = {subobjects.begin(), subobjects.end()},
                .retained = std::move(copies)});
    outbox_.add_reliable_bunch(client, channel);
}

void BunchWriter::write_head(BitWriter& out, ClientConnection& client, ChannelSlot channel,
                             const EncodedContent& content, WrittenExports written, bool is_sibling) {
    // Nothing reaches a client that its audience may not see.
    const Roles roles = client.channels.roles(channel);
    assert(content.condition.admits(roles));
    if (content.broken_limit != nullptr) {
        const Object* object = client.channels.actor(channel).object;
        client.fail((object != nullptr ? object->path() : "an actor") + " is larger than " + content.broken_limit +
                    " allows");
    }
    BunchHeader header{.open = content.is_open, .close = client.channels[channel].close, .has_calls = !calls_.empty()};
    if (content.is_complete) header.audience = client.channels[channel].audience;
    for (std::size_t kind = 0; content.is_complete && (roles & named_group_roles) != 0 && kind <= max_group_kinds;
         ++kind) {
        if ((roles & group_role(kind)) != 0)
            header.group_kinds.push_back(group_kind_name(client.player.engine(), kind));
    }
    if (content.is_open) {
        header.first_call = first_call_of(client, channel);
        header.spawn_key = client.spawn_key_of(channel);
    }
    if (!is_sibling) write_bunch_header(out, header);
    write_exports(out, client, channel, contents_.encoder().exports(content), written);
    write_exports(out, client, channel, call_exports_, written);
    out.write_bool(false);
}

void BunchWriter::write_exports(BitWriter& out, const ClientConnection& client, ChannelSlot channel,
                                std::span<const NeededExport> needed, WrittenExports written) {
    for (const NeededExport& each : needed) {
        // The chain runs outwards until it reaches a name that the client has, or gets earlier in these bits.
        chain_.clear();
        if (!each.entry->guid.is_static())
            chain_.push_back(each.entry);
        else if (!each.is_repeated && client.baselines.has_export(each.entry->guid))
            continue;
        for (const Export* entry = package_map_.find_export(each.entry->guid); entry != nullptr;
             entry = package_map_.find_export(entry->outer)) {
            const bool is_repeated = each.is_repeated && chain_.empty();
            if ((client.baselines.has_export(entry->guid) && !is_repeated) || written.set.contains(entry->guid)) break;
            if (chain_.empty() && each.is_reference && !may_export(client, channel, entry->guid)) break;
            written.set.insert(entry->guid);
            written.list.push_back(entry->guid);
            chain_.push_back(entry);
        }
        if (chain_.empty()) continue;
        out.write_bool(true);
        write_export(out, chain_, chain_.back()->outer);
    }
}

bool BunchWriter::may_export(const ClientConnection& client, ChannelSlot channel, NetGuid target) {
    const Object* object = package_map_.find(target);
    if (object == nullptr) return false;
    // A client gets an added level's GUID as it loads that, and the others must not learn its name.
    const ObjectRecord* record = nearest_record(object);
    if (record == nullptr) return !object->is_a<Level>() || !static_cast<const Level*>(object)->is_added();

    // The client must have the target's world and level by the time that it reads this. It would never forget a name in
    // an added level that is removed before then.
    const ActorRecord& actor = *record->actor;
    const Home home = client.channels[channel].is_travelling ? Home{} : client.channels.home(channel);
    const NetGuid level = present_home(actor).level;
    const bool has_world = actor.world <= std::max(client.channels.loaded_world(), home.world);
    const bool has_level = level == home.level || client.channels.homes().is_loaded(level);
    if (has_world && has_level && Interest::is_known_to_see(*object, client)) return true;
    // The reference stays pending until an open names its target, so the target must be able to get a channel.
    if (actor.is_untouched) wanted_actors_.push_back(&actor);
    return false;
}

void BunchWriter::take_back_exports(std::vector<NetGuid>& exported, std::size_t kept) {
    for (const NetGuid guid : std::span(exported).subspan(kept)) packet_exports_.erase(guid);
    exported.resize(kept);
}

void BunchWriter::clear_calls() {
    calls_.clear();
    call_exports_.clear();
}

bool BunchWriter::add_call(CallSequence& calls, const ActorRecord& actor, const SharedCall& shared,
                           std::optional<std::uint64_t> sequence, std::size_t room) {
    const Call& call = *shared;
    if (call.arguments.bits.size() > room) return false;
    // An object that the arguments refer to may have been destroyed while the call waited.
    const auto is_dead = [&](NetGuid target) {
        return target && target != gone_guid && package_map_.find(target) == nullptr && actor.find(target) == nullptr &&
               find_retained(retained_, target) == nullptr;
    };
    std::optional<Call> patched;
    if (std::ranges::any_of(call.arguments.references, is_dead)) {
        std::ranges::replace_if(patched.emplace(call).arguments.references, is_dead, gone_guid);
    }
    const Call& written = patched ? *patched : call;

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
        if (const Export* entry = package_map_.find_export(target)) call_exports_.push_back({entry, true});
    }
    return true;
}

}  // namespace sheaf::detail
