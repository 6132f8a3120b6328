#include "wire/field_codec.hpp"

#include "wire/guid_codec.hpp"

#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <bit>

namespace sheaf::detail {
namespace {

/// By their 3-bit code.
constexpr std::array<std::uint8_t, 8> lane_widths{0, 2, 4, 6, 8, 11, 15, 64};

constexpr unsigned blob_length_order = 5;
constexpr unsigned element_gap_order = 2;
constexpr unsigned element_order_order = 20;
/// These keep all arithmetic on a peer's keys clear of overflow.
constexpr std::uint64_t max_element_id = std::uint64_t{1} << 41U;
constexpr std::int64_t max_element_order = std::int64_t{1} << 61;

std::int64_t sign_extend(Lane value, unsigned bits) {
    return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

void write_number(BitWriter& out, const Quantiser& quantiser, const LaneUpdate& update, bool whole) {
    const std::vector<unsigned>& bits = quantiser.lane_bits;
    if (!whole && has_short_form(quantiser)) {
        out.write(static_cast<std::uint64_t>(std::ranges::find(lane_widths, update.width) - lane_widths.begin()), 3);
        if (!update.is_whole() && bits.size() > 1) out.write(update.changed, static_cast<unsigned>(bits.size()));
    }
    for (std::size_t lane = 0; lane < bits.size(); ++lane) {
        if (update.is_whole())
            out.write(update.lanes[lane], bits[lane]);
        else if (((update.changed >> lane) & 1) != 0)
            out.write(update.lanes[lane], std::min<unsigned>(update.width, bits[lane]));
    }
}

void read_number(BitReader& in, const Quantiser& quantiser, LaneUpdate& update, bool whole) {
    const std::vector<unsigned>& bits = quantiser.lane_bits;
    if (!whole && has_short_form(quantiser)) {
        update.width = lane_widths[in.read(3)];
        update.changed = 1;
        if (!update.is_whole() && bits.size() > 1) {
            update.changed = static_cast<std::uint8_t>(in.read(static_cast<unsigned>(bits.size())));
        }
    }
    for (std::size_t lane = 0; lane < bits.size(); ++lane) {
        if (update.is_whole())
            update.lanes[lane] = in.read(bits[lane]);
        else if (((update.changed >> lane) & 1) != 0)
            update.lanes[lane] = in.read(std::min<unsigned>(update.width, bits[lane]));
    }
}

void write_next_id(BitWriter& out, std::uint64_t id, std::uint64_t& previous) {
    out.write_varint(id - std::exchange(previous, id) - 1, element_gap_order);
}

std::uint64_t read_next_id(BitReader& in, std::uint64_t& previous) {
    const std::uint64_t gap = in.read_varint(element_gap_order);
    if (gap >= max_element_id - previous)
        in.fail();
    else
        previous += gap + 1;
    return previous;
}

std::size_t read_element_count(BitReader& in) {
    const std::uint64_t count = in.read_varint();
    // Tombstones can outnumber the elements, up to the length of the history.
    if (count > 4 * limits::container_elements) in.fail();
    return in.failed() ? 0 : count;
}

void write_edit(BitWriter& out, const ContainerEdit& edit, bool ordered) {
    out.write_bool(edit.replace);
    std::uint64_t previous = 0;
    if (!edit.replace) out.write_varint(edit.removed.size());
    for (const std::uint64_t id : edit.removed) write_next_id(out, id, previous);

    previous = 0;
    out.write_varint(edit.set.size());
    for (const auto& [key, value] : edit.set) {
        write_next_id(out, key.id, previous);
        const bool was_inserted = key.order != ElementKey::natural_order(key.id);
        if (ordered) out.write_bool(was_inserted);
        if (ordered && was_inserted) out.write_signed(key.order, element_order_order);
        write_blob(out, value);
    }
}

void read_edit(BitReader& in, ContainerEdit& edit, bool ordered) {
    edit.replace = in.read_bool();
    std::uint64_t previous = 0;
    for (std::size_t left = edit.replace ? 0 : read_element_count(in); left > 0 && !in.failed(); --left) {
        edit.removed.push_back(read_next_id(in, previous));
    }
    previous = 0;
    for (std::size_t left = read_element_count(in); left > 0 && !in.failed(); --left) {
        auto& [key, value] = edit.set.emplace_back();
        key.id = read_next_id(in, previous);
        key.order = ordered && in.read_bool() ? in.read_signed(element_order_order) : ElementKey::natural_order(key.id);
        if (key.order > max_element_order || key.order < -max_element_order) in.fail();
        read_blob(in, value);
    }
}

}  // namespace

void LaneUpdate::cover(std::size_t lane, unsigned lane_bits, Lane held) {
    // Modulo the lane's size, so that an angle that wraps is a small step too.
    const std::int64_t step = sign_extend(lanes[lane] - held, lane_bits);
    const auto needed = static_cast<std::uint8_t>(std::bit_width(static_cast<Lane>(step < 0 ? ~step : step)) + 1);
    changed |= static_cast<std::uint8_t>(1U << lane);
    width = std::max(width, *std::ranges::lower_bound(lane_widths, needed));
}

void LaneUpdate::resolve(std::span<const unsigned> lane_bits, std::span<const Lane> held) {
    if (is_whole()) return;
    for (std::size_t lane = 0; lane < held.size(); ++lane) {
        const unsigned sent = std::min<unsigned>(width, lane_bits[lane]);
        const Lane step =
            ((changed >> lane) & 1) != 0 ? static_cast<Lane>(sign_extend(lanes[lane] - held[lane], sent)) : 0;
        lanes[lane] = low_bits(held[lane] + step, lane_bits[lane]);
    }
    width = 0;
}

bool has_short_form(const Quantiser& quantiser) {
    return quantiser.lane_bits.size() > 1 || quantiser.lane_bits.front() > 8;
}

void write_blob(BitWriter& out, const Blob& blob) {
    out.write_varint(blob.references.size());
    for (const NetGuid target : blob.references) {
        const bool has_target = target && target != gone_guid;
        out.write_bool(has_target);
        if (has_target)
            write_guid(out, target);
        else
            out.write_bool(target == gone_guid);
    }
    out.write_varint(blob.bits.size(), blob_length_order);
    out.append(blob.bits.view());
}

void read_blob(BitReader& in, Blob& blob) {
    for (std::size_t left = read_element_count(in); left > 0 && !in.failed(); --left) {
        if (in.read_bool())
            blob.references.push_back(read_guid(in));
        else
            blob.references.push_back(in.read_bool() ? gone_guid : NetGuid{});
    }
    blob.bits.assign(in.read_view(in.read_varint(blob_length_order)));
}

void write_field_value(BitWriter& out, const Property& property, const Field& field, bool whole) {
    if (property.kind == PropertyKind::number)
        write_number(out, *property.quantiser, field.number, whole);
    else if (property.kind == PropertyKind::blob)
        write_blob(out, field.blob);
    else
        write_edit(out, field.edit, property.kind == PropertyKind::array);
}

void read_field_value(BitReader& in, const Property& property, Field& field, bool whole) {
    if (property.kind == PropertyKind::number)
        read_number(in, *property.quantiser, field.number, whole);
    else if (property.kind == PropertyKind::blob)
        read_blob(in, field.blob);
    else
        read_edit(in, field.edit, property.kind == PropertyKind::array);
}

void write_fields(BitWriter& out, std::span<const Property> properties, std::span<const Field> fields, bool whole,
                  std::size_t first_index) {
    for (const Field& field : fields) {
        out.write_varint(field.index - std::exchange(first_index, field.index + 1));
        write_field_value(out, properties[field.index], field, whole);
        out.write_bool(&field != &fields.back());
    }
}

void read_fields(BitReader& in, std::span<const Property> properties, std::vector<Field>& fields, bool whole,
                 std::size_t first_index) {
    for (bool more = true; more; more = in.read_bool()) {
        const std::uint64_t gap = in.read_varint();
        if (in.failed() || gap >= properties.size() - first_index) return in.fail();
        Field& field = fields.emplace_back();
        field.index = first_index + gap;
        first_index = field.index + 1;
        read_field_value(in, properties[field.index], field, whole);
    }
}

}  // namespace sheaf::detail
