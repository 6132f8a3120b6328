#include "trace/value_description.hpp"

#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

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

}  // namespace

Value field_to_value(const Property& property, const Field& field, const ObjectCopy* held) {
    if (property.is_container()) return edit_to_value(property, field.edit);
    if (property.kind == PropertyKind::blob) return blob_to_value(field.blob, *property.type);
    LaneUpdate number = field.number;
    if (!number.is_whole()) {
        if (held == nullptr || held->values.lanes.empty() || field.index >= held->layout->properties.size() ||
            &held->layout->properties[field.index] != &property)
            return {};
        number.resolve(property.quantiser->lane_bits, held->layout->lanes(held->values, field.index));
    }
    return number_to_value(property, number);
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
        } else {
            value = field_to_value(property, layout.field(copy.values, index), nullptr);
        }
    }
    return values;
}

}  // namespace sheaf::detail
