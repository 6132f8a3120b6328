#include "decode/frame_decoder.hpp"

#include "journal/value_tape.hpp"
#include "json/report_values.hpp"
#include "trace/events.hpp"

#include <bit>
#include <cassert>
#include <limits>
#include <utility>

namespace sheaf::detail {
namespace {

/// As `CallRecorder::put_named` wrote it.
AuthorityMirror::QueuedCall take_named_call(FrameIn& in) {
    AuthorityMirror::QueuedCall call;
    call.class_name = in.text();
    call.name = in.text();
    call.is_reliable = take_flag(in);
    call.arguments = in.text();
    return call;
}

}  // namespace

void FrameDecoder::restart(AuthorityMirror mirror) {
    mirror_ = std::move(mirror);
    bunches_.forget_all();
    changes_.clear();
}

void FrameDecoder::read(const TraceFrame& frame, TraceWriter* trace) {
    trace_ = trace;
    FrameIn in(frame.entries);
    while (!in.at_end()) read_entry(in.choice(Entry::packet_sent), in, frame);
    assert(!in.failed());
}

void FrameDecoder::read_entry(Entry entry, FrameIn& in, const TraceFrame& frame) {
    switch (entry) {
        case Entry::tick: mirror_.tick = in.natural(); return;
        case Entry::detached: return restart({.tick = mirror_.tick});
        case Entry::resumed:
            if (trace_ != nullptr) trace_->note_switch(mirror_.tick, true);
            return;

        case Entry::record: return read_record(in);
        case Entry::standing: return read_standing(in, false);
        case Entry::standing_ended: return read_standing(in, true);
        case Entry::connection_removed: return read_removed_connection(in);

        case Entry::class_defined: return mirror_.classes.push_back(frame.classes.at(take_number(in)));
        case Entry::object_recorded: return read_recorded_object(in);
        case Entry::values_changed: return read_changed_values(in);
        case Entry::subobject_removed: {
            const RecordPlace place = take_place(in);
            mirror_.actors.at(place.actor).subobjects.erase(place.number.value_or(0));
            return;
        }
        case Entry::actor_destroyed: mirror_.actors.at(take_number(in)).is_destroyed = true; return;
        case Entry::object_described: return read_description(in, frame);
        case Entry::committed: return write_changes();

        case Entry::decision_text: return read_decision_text(in);
        case Entry::decision: return read_decision(in);

        case Entry::channel: return read_channel(in);
        case Entry::export_sent:
        case Entry::export_acked:
        case Entry::export_expired: return read_export(in, entry);
        case Entry::call_encoded: return read_queued_call(in, false);
        case Entry::call_ended: return read_queued_call(in, true);

        case Entry::piece_received: return read_piece(in);
        case Entry::packet_received: return read_packet(in, false);
        case Entry::delivery: return read_delivery(in);
        case Entry::reliable_bunch: return read_reliable_bunch(in, false);
        case Entry::reliable_ended: return read_reliable_bunch(in, true);
        case Entry::packet_sent: return read_packet(in, true);
    }
}

// Records that come whole

void FrameDecoder::read_record(FrameIn& in) {
    const std::string_view type = in.text();
    const std::string_view fields = in.text();
    if (trace_ != nullptr) trace_->record(type, mirror_.tick, play_record_tape(fields));
}

void FrameDecoder::read_standing(FrameIn& in, bool has_ended) {
    AuthorityMirror::Standing standing;
    standing.connection = take_number(in);
    standing.key = in.text();
    std::erase_if(mirror_.standing,
                  [&](const auto& each) { return each.connection == standing.connection && each.key == standing.key; });
    if (has_ended) return;
    standing.type = in.text();
    standing.fields = in.text();
    mirror_.standing.push_back(std::move(standing));
}

void FrameDecoder::read_removed_connection(FrameIn& in) {
    const std::uint32_t connection = take_number(in);
    std::erase_if(mirror_.standing, [&](const auto& each) { return each.connection == connection; });
    mirror_.clients.erase(connection);
    bunches_.forget_connection(connection);
}

// Objects and values

MirroredObject FrameDecoder::read_object(FrameIn& in) {
    const NetGuid guid = in.guid();
    const std::optional<std::uint64_t> type = take_optional(in);
    MirroredObject object(guid, type ? mirror_.classes.at(static_cast<std::size_t>(*type)) : nullptr);
    object.read_fields(in);
    return object;
}

void FrameDecoder::read_recorded_object(FrameIn& in) {
    const RecordPlace place = take_place(in);
    if (place.number) {
        mirror_.actors.at(place.actor).subobjects[*place.number] = read_object(in);
        return;
    }
    if (place.actor >= mirror_.actors.size()) mirror_.actors.resize(place.actor + 1);
    mirror_.actors[place.actor] = {read_object(in)};
    for (auto& [connection, client] : mirror_.clients) {
        if (place.actor < client.relevance.size()) client.relevance[place.actor] = {};
    }
}

void FrameDecoder::read_changed_values(FrameIn& in) {
    const RecordPlace place = take_place(in);
    AuthorityMirror::Actor& actor = mirror_.actors.at(place.actor);
    MirroredObject& object = place.number ? actor.subobjects.at(*place.number) : actor.self;
    object.read_fields(in, trace_ != nullptr ? &changes_[place] : nullptr);
}

void FrameDecoder::read_description(FrameIn& in, const TraceFrame& frame) {
    const SharedDescription& object = frame.objects.at(take_number(in));
    const ObjectNews news = in.choice(ObjectNews::gone);
    SharedDescription& known = mirror_.objects[object->serial];
    if (known && known->replicates && (news == ObjectNews::gone || known->guid != object->guid))
        forget_decisions(known->guid);
    known = object;
    if (news == ObjectNews::gone) mirror_.objects.erase(object->serial);
    if (trace_ != nullptr) mirror_.write_object(*trace_, mirror_.tick, *object, news);
}

void FrameDecoder::forget_decisions(NetGuid guid) {
    for (auto& [connection, client] : mirror_.clients) {
        client.decisions.erase(client.decisions.lower_bound({guid}),
                               client.decisions.lower_bound({NetGuid{guid.value + 1}}));
    }
}

void FrameDecoder::write_changes() {
    for (const auto& [place, indices] : std::exchange(changes_, {})) {
        const MirroredObject* object = mirror_.find(place);
        if (trace_ == nullptr || object == nullptr || indices.empty() || mirror_.actors[place.actor].is_destroyed)
            continue;
        Value::Record values;
        for (const std::uint32_t index : indices) values.push_back(object->committed(index));
        trace_->record("change", mirror_.tick,
                       {{"guid", report::guid(object->guid())}, {"properties", {std::move(values)}}});
    }
}

// What each client has

void FrameDecoder::read_decision_text(FrameIn& in) {
    AuthorityMirror::DecisionText text;
    text.about = in.text();
    text.property = in.text();
    text.state = in.text();
    text.variant = in.natural();
    text.clears = take_flag(in);
    text.details = play_record_tape(in.text());
    mirror_.decision_text = std::make_shared<const AuthorityMirror::DecisionText>(std::move(text));
}

void FrameDecoder::read_decision(FrameIn& in) {
    const std::uint32_t connection = take_number(in);
    const std::uint32_t actor = take_number(in);
    const NetGuid guid = in.guid();
    AuthorityMirror::Decision decision{mirror_.decision_text, std::nullopt};
    if (take_flag(in)) decision.distance = std::bit_cast<float>(static_cast<std::uint32_t>(in.fixed(4)));

    const AuthorityMirror::DecisionText& text = *decision.text;
    AuthorityMirror::Client& client = mirror_.clients[connection];
    if (text.clears) {
        if (client.decisions.erase({guid, text.about, text.property}) == 0) return;
    } else {
        const bool is_relevance = text.about == "relevance";
        if (is_relevance && actor >= client.relevance.size()) client.relevance.resize(actor + 1);
        AuthorityMirror::Decision& last =
            is_relevance ? client.relevance[actor] : client.decisions[{guid, text.about, text.property}];
        if (last.text && last.text->state == text.state && last.text->variant == text.variant) return;
        last = decision;
    }
    if (trace_ != nullptr) AuthorityMirror::write_decision(*trace_, mirror_.tick, connection, guid, decision);
}

void FrameDecoder::read_channel(FrameIn& in) {
    const std::uint32_t channel = take_number(in);
    if (channel >= mirror_.channel_actors.size())
        mirror_.channel_actors.resize(channel + 1, std::numeric_limits<std::uint32_t>::max());
    mirror_.channel_actors[channel] = take_number(in);
}

void FrameDecoder::read_export(FrameIn& in, Entry entry) {
    const std::uint32_t connection = take_number(in);
    const NetGuid guid = in.guid();
    std::map<NetGuid, AuthorityMirror::SentExport>& exports = mirror_.clients[connection].exports;
    if (entry == Entry::export_expired) {
        exports.erase(guid);
    } else if (entry == Entry::export_acked) {
        if (const auto found = exports.find(guid); found != exports.end()) found->second.is_acked = true;
    } else {
        AuthorityMirror::SentExport& sent = exports[guid];
        sent.outer = in.guid();
        sent.name = in.text();
        sent.is_acked = take_flag(in);
        if (take_flag(in) && trace_ != nullptr)
            AuthorityMirror::write_export(*trace_, mirror_.tick, connection, guid, sent);
    }
}

void FrameDecoder::read_queued_call(FrameIn& in, bool has_ended) {
    const std::uint64_t hash = in.fixed(8);
    const std::pair key(hash, in.natural());
    if (has_ended) {
        mirror_.calls.erase(key);
        return;
    }
    std::vector<NetGuid> references(in.count());
    for (NetGuid& each : references) each = in.guid();
    (mirror_.calls[key] = take_named_call(in)).references = std::move(references);
}

// Packets

void FrameDecoder::read_piece(FrameIn& in) {
    const std::uint32_t connection = take_number(in);
    PieceView piece{.packet = in.natural()};
    piece.bits = take_bits(in);
    piece.payload_bits = static_cast<std::size_t>(in.natural());
    std::optional<BodyDescription> described;
    if (take_flag(in)) {
        const NetGuid actor = in.guid();
        const NetGuid target = in.guid();
        const auto bits = static_cast<std::size_t>(in.natural());
        const std::optional<std::uint64_t> id = take_optional(in);
        const bool is_request = take_flag(in);
        const AuthorityMirror::QueuedCall call = take_named_call(in);
        if (trace_ == nullptr) return;
        TracedCall traced{call.name, call.is_reliable, play_tape(call.arguments), is_request ? id : std::nullopt, id};
        described = describe_call(actor, target, {call.class_name, std::move(traced)}, bits);
    }
    if (trace_ != nullptr)
        write_bunch(describe_piece(piece, described ? &*described : nullptr), false, connection, piece.packet);
}

void FrameDecoder::read_delivery(FrameIn& in) {
    const std::uint32_t connection = take_number(in);
    const std::uint64_t packet = in.natural();
    const bool is_acked = take_flag(in);
    if (trace_ != nullptr) trace_delivery(*trace_, mirror_.tick, connection, {packet, is_acked});
}

void FrameDecoder::read_reliable_bunch(FrameIn& in, bool has_ended) {
    const std::uint32_t connection = take_number(in);
    const std::uint64_t id = in.natural();
    if (has_ended) return bunches_.forget_reliable(connection, id);

    SentBunchDecoder::ReliableBunch bunch{.actor = take_number(in)};
    bunch.is_bare_close = take_flag(in);
    for (std::size_t left = in.count(); left > 0; --left) {
        MirroredObject object = read_object(in);
        const NetGuid guid = object.guid();
        bunch.retained.emplace(guid, std::move(object));
    }
    bunch.bits = take_bits(in);
    if (trace_ != nullptr && trace_->filter().keeps_connection(connection))
        bunches_.add_reliable(connection, id, bunch);
}

void FrameDecoder::read_packet(FrameIn& in, bool is_sent) {
    const std::uint32_t connection = take_number(in);
    const std::uint64_t number = in.natural();
    const auto bytes = static_cast<std::size_t>(in.natural());
    const BitView payload = is_sent ? take_bits(in) : BitView{};
    if (trace_ == nullptr) return;
    if (!trace_->filter().keeps_connection(connection))
        return trace_->omit(mirror_.tick, bunches_.count_bunches(payload) + 1);
    bunches_.decode(connection, payload,
                    [&](TracedBunch bunch) { write_bunch(std::move(bunch), true, connection, number); });
    trace_->packet({mirror_.tick, is_sent, connection, number, bytes});
}

void FrameDecoder::write_bunch(TracedBunch bunch, bool is_sent, std::uint32_t connection, std::uint64_t packet) {
    bunch.tick = mirror_.tick;
    bunch.sent = is_sent;
    bunch.connection = connection;
    bunch.packet = packet;
    trace_->bunch(bunch);
}

}  // namespace sheaf::detail
