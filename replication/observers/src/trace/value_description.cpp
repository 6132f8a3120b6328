#include "trace/value_description.hpp"

#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

Value number_to_value(const Property& property, const Lanes& lanes) {
    Value result;
    property.type->with_temporary([&](void* value) {
        const auto write = [&](ValueWriter& out) {
            property.quantiser->restore(lanes.data(), value);
            property.type->write(out, value);
        };
        result = to_value(write, [](const AnchorPtr&) { return Value{}; });
    });
    return result;
}

}  // namespace

Value edit_to_value(const ContainerEdit& edit, FieldKind kind, FunctionRef<Value(const ElementUpdate&)> value_of) {
    Value::List set;
    for (const ElementUpdate& each : edit.set) {
        Value::Record element{{"id", {each.key.id}}, {"value", value_of(each)}};
        if (kind == FieldKind::map) element.push_back({"keyed", {true}});
        if (each.key.order != ElementKey::natural_order(each.key.id)) element.push_back({"order", {each.key.order}});
        set.push_back({std::move(element)});
    }
    Value::List removed;
    for (const std::uint64_t id : edit.removed) removed.push_back({id});
    return {Value::Record{{"replace", {edit.replace}}, {"set", {std::move(set)}}, {"remove", {std::move(removed)}}}};
}

Value field_to_value(const ClassLayout& layout, const Field& field, const ObjectCopy* held) {
    const Property& property = layout.properties[field.index];
    const FieldPlan& plan = layout[field.index];
    const Engine& engine = layout.type.engine();
    if (plan.is_container()) {
        return edit_to_value(field.edit, plan.kind, [&](const ElementUpdate& element) {
            return blob_to_value(element.value, *property.type, property.inner_formats, engine);
        });
    }
    if (plan.kind == FieldKind::blob) return blob_to_value(field.blob, *property.type, property.inner_formats, engine);

    const bool is_whole = field.patch ? field.patch->new_count.has_value() : field.number.shape.is_whole();
    if (!is_whole && (held == nullptr || held->values.empty() || &held->layout->type != &layout.type)) return {};
    const Snapshot& base = is_whole ? layout.defaults() : held->values;
    if (!field.patch) return number_to_value(property, field.number.resolve(plan, base.lanes(plan)));
    StructPatcher patcher;
    if (!patcher.apply(*field.patch, field.blob, base.structure(plan), layout.defaults().structure(plan))) return {};
    return blob_to_value(patcher.blob(), *property.type, property.inner_formats, engine);
}

}  // namespace sheaf::detail
