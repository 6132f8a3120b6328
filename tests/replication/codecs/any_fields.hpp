#pragma once

#include "round_trip.hpp"
#include "wire/field_codec.hpp"

#include <algorithm>

// Draws what a block may hold.
namespace codecs {

inline Blob any_blob() {
    if (below(4) == 0) {
        BitWriter text;
        text.write_string(any_bytes());
        return {BitString(text.view())};
    }
    const auto any_target = [] { return either() ? any_guid() : (either() ? gone_guid : NetGuid{}); };
    return {any_bits(), some(2, any_target)};
}

inline std::vector<std::uint64_t> any_rising_ids() {
    std::uint64_t id = 0;
    return some(3, [&] { return id += 1 + any_natural(30); });
}

inline ContainerEdit any_edit(bool is_ordered) {
    ContainerEdit edit{.replace = either()};
    if (!edit.replace) edit.removed = any_rising_ids();
    for (const std::uint64_t id : any_rising_ids()) {
        const std::int64_t order = is_ordered && either() ? any_integer(60) : ElementKey::natural_order(id);
        edit.set.push_back({{id, order}, any_blob()});
    }
    return edit;
}

inline MemberPatch any_patch() {
    MemberPatch patch;
    std::uint32_t next = 0;
    patch.members = some(3, [&] {
        next += 1 + static_cast<std::uint32_t>(any_natural(3));
        return MemberPatch::Member{next - 1,
                                   {static_cast<std::uint32_t>(any_natural(7)), static_cast<std::uint32_t>(below(2))}};
    });
    if (either()) patch.new_count = next + static_cast<std::uint32_t>(below(3));
    return patch;
}

inline Blob any_members(const MemberPatch& patch) {
    BitWriter bits;
    Blob blob;
    for (const auto& [index, size] : patch.members) {
        for (std::uint32_t bit = 0; bit < size.bits; bit += 32)
            bits.write(any_natural(), std::min(32U, size.bits - bit));
        blob.references.insert(blob.references.end(), size.references, either() ? any_guid() : gone_guid);
    }
    blob.bits.assign(bits.view());
    return blob;
}

/// Gives it other values, and keeps its shape. Lanes hold only the bits that are sent.
inline void redraw_value(const FieldPlan& plan, Field& field) {
    if (plan.is_serialised()) field.blob = field.patch ? any_members(*field.patch) : any_blob();
    if (plan.is_container()) field.edit = any_edit(plan.kind == FieldKind::array);
    for (std::size_t lane = 0; lane < plan.lane_count; ++lane)
        field.number.lanes.at(lane) = low_bits(any_natural(), field.number.shape.bits_of(plan, lane));
}

/// At least one.
inline std::vector<Field> any_fields(ClassPlan plans, bool whole, std::size_t first_index = 0) {
    std::vector<Field> fields;
    for (std::size_t index = first_index + below(plans.size() - first_index); index < plans.size();
         index += 1 + any_natural(3)) {
        const FieldPlan& plan = plans[index];
        Field& field = fields.emplace_back(Field{index});
        NumberShape& shape = field.number.shape;
        if (!whole && plan.has_short_form)
            shape.width_code = static_cast<std::uint8_t>(below(NumberShape::widths.size()));
        if (!shape.is_whole()) shape.changed = static_cast<std::uint8_t>(1 + below((1U << plan.lane_count) - 1));
        if (plan.kind == FieldKind::structure) field.patch = any_patch();
        redraw_value(plan, field);
    }
    return fields;
}

inline bool has_same_shape(const Field& a, const Field& b) {
    return a.index == b.index && a.number.shape == b.number.shape && a.patch == b.patch;
}

inline bool are_same_fields(std::span<const Field> some_fields, std::span<const Field> others) {
    const auto is_same_element = [](const ElementUpdate& a, const ElementUpdate& b) {
        return a.key.id == b.key.id && a.key.order == b.key.order && a.value == b.value;
    };
    return std::ranges::equal(some_fields, others, [&](const Field& a, const Field& b) {
        return has_same_shape(a, b) && a.number.lanes == b.number.lanes && a.blob == b.blob &&
               a.edit.replace == b.edit.replace && a.edit.removed == b.edit.removed &&
               std::ranges::equal(a.edit.set, b.edit.set, is_same_element);
    });
}

}  // namespace codecs
