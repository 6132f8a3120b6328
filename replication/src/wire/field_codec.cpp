#include "wire/field_codec.hpp"

#include "wire/guid_codec.hpp"

#include <sheaf/replication/limits.hpp>

#include <utility>

namespace sheaf::detail {
namespace {

constexpr unsigned blob_length_order = 5;
constexpr unsigned member_count_order = 2;
constexpr unsigned member_length_order = 4;
constexpr unsigned element_gap_order = 2;
constexpr unsigned element_order_order = 20;
/// These keep all arithmetic on a peer's keys clear of overflow.
constexpr std::uint64_t max_element_id = std::uint64_t{1} << 41U;
constexpr std::int64_t max_element_order = std::int64_t{1} << 61;

/// Reads past a `string`, and gives all its bits.
BitView read_string_bits(BitReader& in) {
    BitReader ahead = in;
    const std::size_t bytes = ahead.read_size(string_length_order);
    if (ahead.failed() || bytes > ahead.remaining() / 8) in.fail();
    return in.failed() ? BitView{} : in.read_view(ahead.position() - in.position() + bytes * 8);
}

/// Whether its bits tell their own length, as those of one string do.
bool is_like_string(const Blob& blob) {
    BitReader in(blob.bits.view());
    read_string_bits(in);
    return blob.references.empty() && !in.failed() && in.remaining() == 0;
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
    const std::size_t count = in.read_size();
    // Tombstones can outnumber the elements, up to the length of the history.
    if (count > 4 * limits::container_elements) in.fail();
    return in.failed() ? 0 : count;
}

void write_references(BitWriter& out, const Blob& blob) {
    for (const NetGuid target : blob.references) {
        const bool has_target = target && target != gone_guid;
        out.write_bool(has_target);
        if (has_target)
            write_guid(out, target);
        else
            out.write_bool(target == gone_guid);
    }
}

void read_references(BitReader& in, std::size_t count, Blob& blob) {
    for (; count > 0 && !in.failed(); --count) {
        if (in.read_bool())
            blob.references.push_back(read_guid(in));
        else
            blob.references.push_back(in.read_bool() ? gone_guid : NetGuid{});
    }
}

void read_edit(BitReader& in, ContainerEdit& edit, bool ordered) {
    edit.replace = in.read_bool();
    edit.removed.clear();
    edit.set.clear();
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

void read_patch_shape(BitReader& in, MemberPatch& patch) {
    const auto read_up_to = [&](std::uint64_t most, unsigned order) {
        const std::uint64_t value = in.read_varint(order);
        if (value > most) in.fail();
        return in.failed() ? 0 : static_cast<std::uint32_t>(value);
    };
    patch.new_count.reset();
    patch.members.clear();
    if (in.read_bool()) patch.new_count = read_up_to(max_members, member_count_order);
    for (std::uint32_t next = 0; in.read_bool();) {
        const std::uint32_t index = next + read_up_to(max_members, 0);
        const std::uint32_t references = read_up_to(4 * limits::container_elements, 0);
        patch.members.push_back({index, {read_up_to(limits::partial_bytes * 8, member_length_order), references}});
        if (index >= patch.new_count.value_or(max_members)) in.fail();
        next = index + 1;
    }
}

void read_patch_value(BitReader& in, const MemberPatch& patch, Blob& blob) {
    std::size_t bits = 0;
    blob.references.clear();
    for (const auto& [index, size] : patch.members) {
        read_references(in, size.references, blob);
        bits += size.bits;
    }
    blob.bits.assign(in.read_view(bits));
}

}  // namespace

Lanes LaneUpdate::resolve(const FieldPlan& plan, std::span<const Lane> held) const {
    Lanes whole = lanes;
    for (std::size_t lane = 0; !shape.is_whole() && lane < held.size(); ++lane) {
        const unsigned sent = shape.bits_of(plan, lane);
        const Lane step = sent > 0 ? static_cast<Lane>(sign_extend(lanes[lane] - held[lane], sent)) : 0;
        whole[lane] = low_bits(held[lane] + step, plan.lane_bits[lane]);
    }
    return whole;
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
    write_references(out, blob);
    out.write_varint(blob.bits.size(), blob_length_order);
}

void read_blob(BitReader& in, Blob& blob) {
    blob.references.clear();
    if (in.read_bool()) return blob.bits.assign(read_string_bits(in));
    read_references(in, read_element_count(in), blob);
    blob.bits.assign(in.read_view(in.read_size(blob_length_order)));
}

void EditWriter::begin_list(std::size_t count) {
    out_.write_varint(count);
    previous_id_ = 0;
}

void EditWriter::remove(std::uint64_t id) {
    out_.write_varint(id - std::exchange(previous_id_, id) - 1, element_gap_order);
}

void EditWriter::set(ElementKey key, const Blob& value) {
    out_.write_varint(key.id - std::exchange(previous_id_, key.id) - 1, element_gap_order);
    const bool was_inserted = key.order != ElementKey::natural_order(key.id);
    if (is_ordered_) out_.write_bool(was_inserted);
    if (is_ordered_ && was_inserted) out_.write_signed(key.order, element_order_order);
    write_blob(out_, value);
}

void write_patch_shape(BitWriter& out, const MemberPatch& patch) {
    out.write_bool(patch.new_count.has_value());
    if (patch.new_count) out.write_varint(*patch.new_count, member_count_order);
    std::uint32_t next = 0;
    for (const auto& [index, size] : patch.members) {
        out.write_bool(true);
        out.write_varint(index - std::exchange(next, index + 1));
        out.write_varint(size.references);
        out.write_varint(size.bits, member_length_order);
    }
    out.write_bool(false);
}

void write_patch_value(BitWriter& out, const Blob& members) {
    write_references(out, members);
    out.append(members.bits.view());
}

void read_field_shape(BitReader& in, const FieldPlan& plan, Field& field, bool whole) {
    NumberShape& shape = field.number.shape = {};
    if (plan.kind == FieldKind::structure)
        return read_patch_shape(in, field.patch ? *field.patch : field.patch.emplace());
    field.patch.reset();
    if (whole || !plan.has_short_form) return;
    shape.width_code = static_cast<std::uint8_t>(in.read(NumberShape::width_code_bits));
    if (!shape.is_whole())
        shape.changed = plan.lane_count > 1 ? static_cast<std::uint8_t>(in.read(plan.lane_count)) : 1;
}

void read_field_value(BitReader& in, const FieldPlan& plan, Field& field) {
    // A repeat may be for another class than the bunch that gave the shape.
    if (field.patch.has_value() != (plan.kind == FieldKind::structure)) return in.fail();
    if (plan.kind == FieldKind::number) {
        for (std::size_t lane = 0; lane < plan.lane_count; ++lane)
            field.number.lanes[lane] = in.read(field.number.shape.bits_of(plan, lane));
    } else if (field.patch) {
        read_patch_value(in, *field.patch, field.blob);
    } else if (plan.kind == FieldKind::blob) {
        read_blob(in, field.blob);
    } else {
        read_edit(in, field.edit, plan.kind == FieldKind::array);
    }
}

}  // namespace sheaf::detail
