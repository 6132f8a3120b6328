#include "wire/content_writer.hpp"

#include "wire/guid_codec.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <cassert>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr BitCode one_bit{1, 1};
constexpr BitCode zero_bit{0, 1};

/// In a key, these follow a field's index.
enum class KeyTag : std::uint8_t { whole, short_number, structure };

constexpr BitCode code_of(KeyTag tag) {
    return varint_code(static_cast<std::uint64_t>(tag));
}

/// Longer values are not worth a second copy for the few bits that a repeat saves.
constexpr std::size_t longest_repeated_value_bits = 1024;

}  // namespace

std::size_t ContentWriter::spawn(const Spawn& spawn) {
    const std::size_t start = out_.size();
    write_spawn_head(out_, spawn, actor_);
    is_open_ = is_whole_ = true;
    if (spawn.kind == SpawnKind::spawned) transform_end_ = transform_properties;
    give_up_key();
    return out_.size() - start;
}

inline BitCode ContentWriter::field_prefix(std::size_t index) {
    assert(index >= next_index_ && has_payload_);
    // Each value of the transform has a bit that says whether it follows.
    BitCode skipped;
    for (; next_index_ < transform_end_; ++next_index_) {
        if (next_index_ != index) {
            ++skipped.size;
            continue;
        }
        ++next_index_;
        return skipped.then(one_bit);
    }
    return skipped.then(one_bit).then(varint_code(index - std::exchange(next_index_, index + 1)));
}

void ContentWriter::end_block() {
    const std::size_t skipped = transform_end_ - std::min(next_index_, transform_end_);
    if (has_payload_) out_.write(0, static_cast<unsigned>(skipped) + 1);
    add_to_key(zero_bit);
    next_index_ = transform_end_ = 0;
}

void ContentWriter::begin_block(const BlockHeader& header) {
    end_block();
    has_payload_ = header.kind != BlockKind::remove;
    is_whole_ = header.kind != BlockKind::update || is_open_;
    out_.write(1U | (static_cast<unsigned>(header.kind) << 1U), 3);
    if (has_payload_) out_.write_varint(header.number, subobject_number_order);
    if (header.kind == BlockKind::update) return add_to_key(one_bit.then(varint_code(header.number, 1)));

    give_up_key();
    write_guid_near(out_, header.guid, actor_);
    if (header.kind == BlockKind::remove) out_.write_bool(header.is_hidden);
    if (header.kind != BlockKind::create) return;
    write_guid(out_, header.class_guid);
    out_.write_bool(header.has_moved);
    const bool actor_is_outer = !header.outer;
    out_.write_bool(actor_is_outer);
    if (!actor_is_outer) write_guid_near(out_, header.outer, actor_);
}

void ContentWriter::number(std::size_t index, const FieldPlan& plan, const Lane* lanes, NumberShape shape) {
    const bool has_shape = plan.has_short_form && !is_whole_;
    if (!has_shape) shape = {};
    const BitCode prefix = field_prefix(index);
    add_to_key(prefix.then(code_of(shape.is_whole() ? KeyTag::whole : KeyTag::short_number)));
    if (!shape.is_whole())
        add_to_key(BitCode{shape.width_code, NumberShape::width_code_bits}.then(varint_code(shape.changed, 2)));
    BitCode head = has_shape ? prefix.then(shape.code(plan)) : prefix;

    // Most numbers fit into one word, and are then written once to each side.
    BitCode word;
    for (std::size_t lane = 0; lane < plan.lane_count; ++lane) {
        const unsigned bits = shape.bits_of(plan, lane);
        if (word.size + bits > 64) [[unlikely]] {
            out_.write(std::exchange(head, {}));
            out_.write(word);
            if (key_.fits()) values_.write(word);
            word = {};
        }
        word = word.then({low_bits(lanes[lane], bits), bits});
    }
    if (head.size + word.size > 64) [[unlikely]]
        out_.write(std::exchange(head, {}));
    out_.write(head.then(word));
    if (key_.fits()) values_.write(word);
}

void ContentWriter::serialised(std::size_t index, FunctionRef<void()> write) {
    const BitCode prefix = field_prefix(index);
    add_to_key(prefix.then(code_of(KeyTag::whole)));
    out_.write(prefix);
    write_value(write);
}

void ContentWriter::members(std::size_t index, const MemberPatch& patch, FunctionRef<void()> write) {
    const BitCode prefix = field_prefix(index);
    add_to_key(prefix.then(code_of(KeyTag::structure)));
    out_.write(prefix);
    const std::size_t start = out_.size();
    write_patch_shape(out_, patch);
    const std::size_t bits = out_.size() - start;
    if (bits < 64)
        add_to_key({out_.view().load(start, static_cast<unsigned>(bits)), static_cast<unsigned>(bits)});
    else
        give_up_key();
    write_value(write);
}

void ContentWriter::write_value(FunctionRef<void()> write) {
    const std::size_t start = out_.size();
    write();
    if (out_.size() - start > longest_repeated_value_bits) give_up_key();
    if (key_.fits()) values_.append(out_.view().slice(start, out_.size() - start));
}

std::uint64_t ContentWriter::finish() {
    end_block();
    out_.write_bool(false);
    // The last bit marks the key's length.
    add_to_key(one_bit);
    return key_.fits() ? key_.bits : 0;
}

}  // namespace sheaf::detail
