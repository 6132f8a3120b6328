#include "wire/trace_content.hpp"

#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

Value number_to_value(const Property& property, const LaneUpdate& number) {
    Value result;
    property.type->with_temporary([&](void* value) {
        const auto write = [&](ValueWriter& out) {
            property.quantiser->restore(number.lanes.data(), value);
            property.type->write(out, value);
        };
        result = to_value(write, [](const AnchorPtr&) { return Value{}; });
    });
    return result;
}

Value edit_to_value(const Property& property, const ContainerEdit& edit) {
    Value::List set;
    for (const auto& [key, value] : edit.set) {
        Value::Record element{{"id", {key.id}}, {"value", blob_to_value(value, *property.type)}};
        if (property.kind == PropertyKind::map) element.push_back({"keyed", {true}});
        if (key.order != ElementKey::natural_order(key.id)) element.push_back({"order", {key.order}});
        set.push_back({std::move(element)});
    }
    Value::List removed;
    for (const std::uint64_t id : edit.removed) removed.push_back({id});
    return {Value::Record{{"replace", {edit.replace}}, {"set", {std::move(set)}}, {"remove", {std::move(removed)}}}};
}

Value field_to_value(const Property& property, const Field& field, bool lanes_are_known) {
    if (property.is_container()) return edit_to_value(property, field.edit);
    if (property.kind == PropertyKind::blob) return blob_to_value(field.blob, *property.type);
    return lanes_are_known || field.number.is_whole() ? number_to_value(property, field.number) : Value{};
}

}  // namespace

void trace_header(TracedBunch& traced, const BunchHeader& header) {
    traced.open = header.open;
    traced.close = header.close;
    traced.reliable = traced.reliable || header.open || header.close != CloseReason::none;
}

void trace_export(TracedBunch& traced, const Export& entry) {
    traced.exports.push_back({entry.guid, entry.outer, entry.name});
}

void trace_content(TracedBunch& traced, const Content& content, bool lanes_are_known) {
    traced.actor = content.blocks.front().guid;
    const bool spawns_actor = content.spawn && content.spawn->kind == SpawnKind::spawned;
    if (spawns_actor) {
        traced.archetype = content.spawn->type;
        traced.level = content.spawn->outer;
    }
    for (const Block& block : content.blocks) {
        const bool is_actor = &block == &content.blocks.front();
        TracedBlock described{.guid = block.guid, .kind = block.kind, .outer = block.outer, .bits = block.bits};
        if (block.type != nullptr) described.class_name = block.type->class_name();
        if (is_actor && content.spawn && content.spawn->kind == SpawnKind::subsystem) {
            described.kind = BlockKind::create;
            described.outer = content.spawn->outer;
        }
        for (const Field& field : content.fields_of(block)) {
            const Property& property = block.type->info().properties[field.index];
            const bool is_spawn_data = is_actor && spawns_actor && field.index < transform_properties;
            (is_spawn_data ? traced.spawn : described.properties)
                .push_back({property.name, field_to_value(property, field, lanes_are_known)});
        }
        traced.blocks.push_back(std::move(described));
    }
}

void trace_call(TracedBunch& traced, const Call& call, const Class* type, std::size_t bits) {
    auto block = std::ranges::find(traced.blocks, call.target, &TracedBlock::guid);
    if (block == traced.blocks.end()) {
        block =
            traced.blocks.insert(block, {.guid = call.target, .class_name = type != nullptr ? type->class_name() : ""});
    }
    block->bits += bits;
    TracedSpan& span = traced.content_spans.emplace_back(TracedSpan{.bits = bits, .what = "call", .guid = call.target});
    if (type == nullptr || call.rpc >= type->info().rpcs.size()) {
        span.name = "#" + std::to_string(call.rpc);
        block->calls.push_back({.name = span.name});
        return;
    }
    const Rpc& rpc = type->info().rpcs[call.rpc];
    span.name = rpc.name;
    block->calls.push_back({rpc.name, rpc.reliable, blob_to_value(call.arguments, *rpc.type)});
    traced.reliable = traced.reliable || rpc.reliable;
}

Value::Record committed_values(const ObjectCopy& copy, FunctionRef<bool(std::size_t)> is_chosen) {
    const ClassLayout& layout = *copy.layout;
    Value::Record values;
    for (std::size_t index = 0; index < layout.properties.size(); ++index) {
        if (!is_chosen(index)) continue;
        const Property& property = layout.properties[index];
        Value& value = values.emplace_back(Value::Field{property.name}).value;
        if (property.is_container()) {
            value = {Value::Record{{"size", {std::uint64_t{layout.container(copy.values, index).elements.size()}}}}};
        } else if (property.kind == PropertyKind::blob) {
            value = blob_to_value(layout.blob(copy.values, index), *property.type);
        } else {
            LaneUpdate number;
            std::ranges::copy(layout.lanes(copy.values, index), number.lanes.begin());
            value = number_to_value(property, number);
        }
    }
    return values;
}

void trace_fate(TraceSink& sink, std::uint64_t tick, std::uint32_t connection, const DeliveryStatus& fate) {
    sink.event(tick, fate.acked ? "packet_acked" : "packet_lost",
               {{"conn", {std::uint64_t{connection}}}, {"packet", {fate.number}}});
}

void trace_refusal(TraceSink& sink, std::uint64_t tick, std::uint32_t connection, const Object* target,
                   std::string_view rpc, std::string_view reason) {
    sink.event(tick, "rpc_refused",
               {{"conn", {std::uint64_t{connection}}},
                {"guid", {target != nullptr ? target->net_guid().value : std::uint64_t{0}}},
                {"class", {target != nullptr ? target->type().class_name() : std::string()}},
                {"rpc", {std::string(rpc)}},
                {"reason", {std::string(reason)}}});
}

}  // namespace sheaf::detail
