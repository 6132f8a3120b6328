#include "json/report_values.hpp"

#include <sheaf/observers/trace_record.hpp>

#include <utility>

namespace sheaf::detail {
namespace {

template <class T>
Value record_list(const std::vector<T>& items, Value (*to_record)(const T&)) {
    Value::List list;
    list.reserve(items.size());
    for (const T& item : items) list.push_back(to_record(item));
    return {std::move(list)};
}

Value export_record(const TracedExport& entry) {
    return {Value::Record{
        {"guid", report::guid(entry.guid)}, {"outer", report::guid(entry.outer)}, {"name", {entry.name}}}};
}

Value call_record(const TracedCall& call) {
    Value::Record record{{"name", {call.name}}, {"reliable", {call.reliable}}, {"args", call.arguments}};
    if (call.request) record.push_back({"request", report::natural(*call.request)});
    if (call.id) record.push_back({"id", report::natural(*call.id)});
    return {std::move(record)};
}

Value joint_record(const TracedJoint& joint) {
    Value::Record record{{"id", report::natural(joint.id)}, {"parts", report::natural(joint.parts)}};
    if (joint.is_applied) record.push_back({"applied", {true}});
    return {std::move(record)};
}

Value text_record(const std::string& text) {
    return {text};
}

Value block_record(const TracedBlock& block) {
    Value::Record record{{"guid", report::guid(block.guid)}, {"class", {block.class_name}}};
    if (block.kind == BlockKind::create) {
        record.push_back({"created", {true}});
        record.push_back({"actor_is_outer", {!block.outer}});
        if (block.has_moved) record.push_back({"moved", {true}});
    }
    if (block.kind == BlockKind::bind) record.push_back({"bound", {true}});
    if (block.kind == BlockKind::remove) record.push_back({"deleted", {true}});
    if (block.is_hidden) record.push_back({"hidden", {true}});
    if (block.outer) record.push_back({"outer", report::guid(block.outer)});
    record.push_back({"bits", report::natural(block.bits)});
    record.push_back({"properties", {block.properties}});
    record.push_back({"rpcs", record_list(block.calls, call_record)});
    if (block.number != 0) record.push_back({"number", report::natural(block.number)});
    return {std::move(record)};
}

Value span_record(const TracedSpan& span) {
    Value::Record record{{"offset", report::natural(span.offset)},
                         {"bits", report::natural(span.bits)},
                         {"what", report::text(span.what)}};
    if (span.guid) record.push_back({"guid", report::guid(span.guid)});
    if (!span.name.empty()) record.push_back({"name", {span.name}});
    return {std::move(record)};
}

void add_bit_map(Value::Record& record, const TracedBits& map) {
    record.push_back({"hex", {map.hex}});
    record.push_back({"spans", record_list(map.spans, span_record)});
}

}  // namespace

std::string_view name_of(CloseReason reason) {
    switch (reason) {
        case CloseReason::destroyed: return "destroyed";
        case CloseReason::irrelevant: return "irrelevant";
        case CloseReason::travel: return "travel";
        case CloseReason::none: break;
    }
    return {};
}

Value bunch_record(const TracedBunch& bunch) {
    Value::Record record{{"type", report::text("bunch")},
                         {"tick", report::natural(bunch.tick)},
                         {"dir", report::text(bunch.sent ? "send" : "recv")},
                         {"conn", report::natural(bunch.connection)},
                         {"packet", report::natural(bunch.packet)}};
    if (bunch.channel) record.push_back({"channel", report::natural(*bunch.channel)});
    record.push_back({"actor", report::guid(bunch.actor)});
    record.push_back({"bits", report::natural(bunch.bits)});
    record.push_back({"open", {bunch.open}});
    record.push_back({"close", bunch.close == CloseReason::none ? Value{} : report::text(name_of(bunch.close))});
    record.push_back({"reliable", {bunch.reliable}});
    if (bunch.superseded) record.push_back({"superseded", {true}});
    if (bunch.part) {
        Value::Record part{{"index", report::natural(bunch.part->index)},
                           {"count", report::natural(bunch.part->count)}};
        record.push_back({"part", {std::move(part)}});
    }
    if (bunch.reliable_id != 0) record.push_back({"reliable_id", report::natural(bunch.reliable_id)});
    if (bunch.joint) record.push_back({"joint", joint_record(*bunch.joint)});
    if (!bunch.group_kinds.empty()) record.push_back({"group_kinds", record_list(bunch.group_kinds, text_record)});
    if (bunch.spawn_key) record.push_back({"spawn_key", report::natural(*bunch.spawn_key)});
    record.push_back({"exports", record_list(bunch.exports, export_record)});
    if (bunch.archetype) record.push_back({"archetype", report::guid(bunch.archetype)});
    if (bunch.level) record.push_back({"level", report::guid(bunch.level)});
    if (!bunch.spawn.empty()) record.push_back({"spawn", {bunch.spawn}});
    record.push_back({"blocks", record_list(bunch.blocks, block_record)});
    if (bunch.undescribed) record.push_back({"undescribed", {true}});
    if (bunch.wire) add_bit_map(record, *bunch.wire);
    if (bunch.body) {
        Value::Record body{{"bits", report::natural(bunch.body->bits)}};
        add_bit_map(body, *bunch.body);
        record.push_back({"body", {std::move(body)}});
    }
    return {std::move(record)};
}

}  // namespace sheaf::detail
