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

/// Gives it other values, and keeps its shape. Lanes hold only the bits that are sent.
inline void redraw_value(const Property& property, Field& field) {
    if (property.kind == PropertyKind::blob) field.blob = any_blob();
    if (property.is_container()) field.edit = any_edit(property.kind == PropertyKind::array);
    if (property.kind != PropertyKind::number) return;
    LaneUpdate& number = field.number;
    for (std::size_t lane = 0; lane < property.quantiser->lane_bits.size(); ++lane) {
        const unsigned bits = property.quantiser->lane_bits[lane];
        if (number.is_whole()) {
            number.lanes.at(lane) = any_natural(bits);
        } else if ((number.changed >> lane & 1) != 0) {
            number.lanes.at(lane) = any_natural(std::min<unsigned>(bits, number.width));
        }
    }
}

/// At least one.
inline std::vector<Field> any_fields(std::span<const Property> properties, bool whole, std::size_t first_index = 0) {
    constexpr std::array<std::uint8_t, 8> widths{0, 2, 4, 6, 8, 11, 15, 64};
    std::vector<Field> fields;
    for (std::size_t index = first_index + below(properties.size() - first_index); index < properties.size();
         index += 1 + any_natural(3)) {
        const Property& property = properties[index];
        Field& field = fields.emplace_back(Field{index});
        if (!whole && property.kind == PropertyKind::number && has_short_form(*property.quantiser)) {
            const std::size_t lanes = property.quantiser->lane_bits.size();
            field.number.width = widths.at(below(widths.size()));
            field.number.changed = static_cast<std::uint8_t>(1 + below((1U << lanes) - 1));
        }
        redraw_value(property, field);
    }
    return fields;
}

inline bool has_same_shape(const Field& a, const Field& b) {
    return a.index == b.index && a.number.width == b.number.width &&
           (a.number.is_whole() || a.number.changed == b.number.changed);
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
