#include "wire/field_codec.hpp"

#include "wire/guid_codec.hpp"

#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <bit>

namespace sheaf::detail {
namespace {

/// By their 3-bit code.
constexpr std::array<std::uint8_t, 8> lane_widths{0, 2, 4, 6, 8, 11, 15, 64};
constexpr unsigned width_code_bits = 3;

constexpr unsigned blob_length_order = 5;
constexpr unsigned element_gap_order = 2;
constexpr unsigned element_order_order = 20;
/// These keep all arithmetic on a peer's keys clear of overflow.
constexpr std::uint64_t max_element_id = std::uint64_t{1} << 41U;
constexpr std::int64_t max_element_order = std::int64_t{1} << 61;

std::int64_t sign_extend(Lane value, unsigned bits) {
    return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

std::uint64_t width_code(const LaneUpdate& update) {
    return static_cast<std::uint64_t>(std::ranges::find(lane_widths, update.width) - lane_widths.begin());
}

void write_number_shape(BitWriter& out, const Quantiser& quantiser, const LaneUpdate& update) {
    const auto lanes = static_cast<unsigned>(quantiser.lane_bits.size());
    const unsigned mask_bits = !update.is_whole() && lanes > 1 ? lanes : 0;
    out.write(width_code(update) | std::uint64_t{update.changed} << width_code_bits, width_code_bits + mask_bits);
}

void read_number_shape(BitReader& in, const Quantiser& quantiser, LaneUpdate& update) {
    const auto lanes = static_cast<unsigned>(quantiser.lane_bits.size());
    update.width = lane_widths[in.read(width_code_bits)];
    update.changed = !update.is_whole() && lanes > 1 ? static_cast<std::uint8_t>(in.read(lanes)) : 1;
}

void write_lanes(BitWriter& out, std::span<const unsigned> bits, const LaneUpdate& update) {
    for (std::size_t lane = 0; lane < bits.size(); ++lane) {
        if (update.is_whole())
            out.write(update.lanes[lane], bits[lane]);
        else if (((update.changed >> lane) & 1) != 0)
            out.write(update.lanes[lane], std::min<unsigned>(update.width, bits[lane]));
    }
}

void read_lanes(BitReader& in, std::span<const unsigned> bits, LaneUpdate& update) {
    for (std::size_t lane = 0; lane < bits.size(); ++lane) {
        if (update.is_whole())
            update.lanes[lane] = in.read(bits[lane]);
        else if (((update.changed >> lane) & 1) != 0)
            update.lanes[lane] = in.read(std::min<unsigned>(update.width, bits[lane]));
    }
}

/// Reads past a `string`, and gives all its bits.
BitView read_string_bits(BitReader& in) {
    BitReader ahead = in;
    const std::uint64_t bytes = ahead.read_varint(string_length_order);
    if (ahead.failed() || bytes > ahead.remaining() / 8) in.fail();
    return in.failed() ? BitView{} : in.read_view(ahead.position() - in.position() + bytes * 8);
}

/// Whether its bits tell their own length, as those of one string do.
bool is_like_string(const Blob& blob) {
    BitReader in(blob.bits.view());
    read_string_bits(in);
    return blob.references.empty() && !in.failed() && in.remaining() == 0;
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

void read_bare_value(BitReader& in, const Property& property, Field& field) {
    if (property.kind == PropertyKind::number)
        read_lanes(in, property.quantiser->lane_bits, field.number);
    else if (property.kind == PropertyKind::blob)
        read_blob(in, field.blob);
    else
        read_edit(in, field.edit, property.kind == PropertyKind::array);
}

bool has_shape(const Property& property, bool whole) {
    return !whole && property.kind == PropertyKind::number && has_short_form(*property.quantiser);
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
    write_blob_head(out, blob);
    out.append(blob.bits.view());
}

void write_blob_head(BitWriter& out, const Blob& blob) {
    const bool is_string = is_like_string(blob);
    out.write_bool(is_string);
    if (is_string) return;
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
}

void read_blob(BitReader& in, Blob& blob) {
    if (in.read_bool()) return blob.bits.assign(read_string_bits(in));
    for (std::size_t left = read_element_count(in); left > 0 && !in.failed(); --left) {
        if (in.read_bool())
            blob.references.push_back(read_guid(in));
        else
            blob.references.push_back(in.read_bool() ? gone_guid : NetGuid{});
    }
    blob.bits.assign(in.read_view(in.read_varint(blob_length_order)));
}

void write_bare_value(BitWriter& out, const Property& property, const Field& field) {
    if (field.splice.bits)
        field.splice.position = out.size();
    else if (property.kind == PropertyKind::number)
        write_lanes(out, property.quantiser->lane_bits, field.number);
    else if (property.kind == PropertyKind::blob)
        write_blob(out, field.blob);
    else
        write_edit(out, field.edit, property.kind == PropertyKind::array);
}

void write_field_value(BitWriter& out, const Property& property, const Field& field, bool whole) {
    if (has_shape(property, whole)) write_number_shape(out, *property.quantiser, field.number);
    write_bare_value(out, property, field);
}

void read_field_value(BitReader& in, const Property& property, Field& field, bool whole) {
    if (has_shape(property, whole)) read_number_shape(in, *property.quantiser, field.number);
    read_bare_value(in, property, field);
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
    for (bool more = true; more;) {
        const std::size_t start = in.position();
        const std::uint64_t gap = in.read_varint();
        if (in.failed() || gap >= properties.size() - first_index) return in.fail();
        Field& field = fields.emplace_back();
        field.index = first_index + gap;
        first_index = field.index + 1;
        read_field_value(in, properties[field.index], field, whole);
        more = in.read_bool();
        field.bits = in.position() - start;
    }
}

std::uint64_t FieldShape::key_of(std::span<const Field> fields) {
    // The key is a leading one and then self-delimiting numbers, so no two shapes have the same.
    std::uint64_t key = 1;
    unsigned length = 1;
    const auto add = [&](std::uint64_t value, unsigned order) {
        const unsigned bits = varint_bits(value, order);
        key = key << bits | (value + (std::uint64_t{1} << order));
        length += bits;
    };
    std::size_t next_index = 0;
    for (const Field& field : fields) {
        add(field.index - std::exchange(next_index, field.index + 1), 0);
        add(width_code(field.number), 1);
        if (!field.number.is_whole()) add(field.number.changed, 2);
        if (length > 64) return 0;
    }
    return key;
}

void FieldShape::assign(std::span<const Field> fields) {
    entries_.clear();
    for (const Field& field : fields) entries_.push_back({field.index, field.number.changed, field.number.width});
}

void FieldShape::read_fields(BitReader& in, std::span<const Property> properties, std::vector<Field>& fields) const {
    if (entries_.empty() || entries_.back().index >= properties.size()) return in.fail();
    for (const Entry& entry : entries_) {
        Field& field = fields.emplace_back();
        field.index = entry.index;
        field.number.changed = entry.changed;
        field.number.width = entry.width;
        const std::size_t start = in.position();
        read_bare_value(in, properties[entry.index], field);
        field.bits = in.position() - start;
    }
}

}  // namespace sheaf::detail
