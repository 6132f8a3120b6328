#include "wire/content.hpp"

#include "wire/guid_codec.hpp"

#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/replication/limits.hpp>

namespace sheaf::detail {
namespace {

/// A plain bunch leaves out the bit that says that its block has fields. It is counted all the same, so that a block's
/// size does not depend on the form of its bunch.
constexpr std::size_t plain_block_header_bits = 1;

std::span<const Property> properties_of(const Block& block) {
    return block.type == nullptr ? std::span<const Property>() : block.type->info().properties;
}

/// The index of the first property that is not spawn data.
std::size_t first_block_property(const Content& content) {
    return content.spawn && content.spawn->kind == SpawnKind::spawned ? transform_properties : 0;
}

/// Returns the actor's fields that it did not write.
std::span<const Field> write_transform(BitWriter& out, const Content& content) {
    const Block& actor = content.blocks.front();
    std::span<const Field> fields = content.fields_of(actor);
    for (std::size_t index = 0; index < first_block_property(content); ++index) {
        const bool differs = !fields.empty() && fields.front().index == index;
        out.write_bool(differs);
        if (!differs) continue;
        write_field_value(out, properties_of(actor)[index], fields.front(), true);
        fields = fields.subspan(1);
    }
    return fields;
}

/// Returns the actor's GUID.
NetGuid read_spawn_head(BitReader& in, Spawn& spawn, NetGuid sibling_of) {
    if (sibling_of) return read_guid_near(in, sibling_of);
    spawn.kind = static_cast<SpawnKind>(in.read(2));
    const NetGuid actor = read_guid(in);
    if (spawn.kind != SpawnKind::destroyed) spawn.type = read_guid(in);
    if (spawn.kind == SpawnKind::spawned || spawn.kind == SpawnKind::subsystem) spawn.outer = read_guid(in);
    return actor;
}

void read_spawn(BitReader& in, ClassSource& classes, Content& content) {
    Block& actor = content.blocks.front();
    Spawn& spawn = content.spawn ? *content.spawn : content.spawn.emplace();
    std::size_t start = in.position();
    actor.guid = read_spawn_head(in, spawn, content.sibling_of);
    content.spawn_head_bits = in.position() - start;
    actor.type = nullptr;
    if (spawn.kind == SpawnKind::destroyed) return;
    if (!in.failed()) actor.type = classes.class_of_spawn(spawn);
    if (actor.type == nullptr) return in.fail();

    for (std::size_t index = 0; index < first_block_property(content); ++index) {
        start = in.position();
        if (!in.read_bool()) continue;
        Field& field = content.fields.emplace_back(Field{index});
        read_field_value(in, properties_of(actor)[index], field, true);
        field.bits = in.position() - start;
    }
}

void write_payload(BitWriter& out, const Content& content, const Block& block, std::span<const Field> fields,
                   std::size_t first_index) {
    out.write_bool(!fields.empty());
    write_fields(out, properties_of(block), fields, content.is_whole(block), first_index);
}

void read_payload(BitReader& in, Content& content, Block& block, std::size_t first_index) {
    if (in.read_bool()) read_fields(in, properties_of(block), content.fields, content.is_whole(block), first_index);
    block.field_count = content.fields.size() - block.first_field;
}

void write_block_header(BitWriter& out, const Block& block, NetGuid actor) {
    out.write(static_cast<std::uint64_t>(block.kind), 2);
    write_guid_near(out, block.guid, actor);
    if (block.kind == BlockKind::remove) out.write_bool(block.is_hidden);
    if (block.kind != BlockKind::create) return;
    write_guid(out, block.class_guid);
    const bool actor_is_outer = !block.outer;
    out.write_bool(actor_is_outer);
    if (!actor_is_outer) write_guid_near(out, block.outer, actor);
}

Block read_block_header(BitReader& in, NetGuid actor) {
    Block block;
    block.kind = static_cast<BlockKind>(in.read(2));
    block.guid = read_guid_near(in, actor);
    if (block.kind == BlockKind::remove) block.is_hidden = in.read_bool();
    if (block.kind != BlockKind::create) return block;
    block.class_guid = read_guid(in);
    const bool actor_is_outer = in.read_bool();
    if (!actor_is_outer) block.outer = read_guid_near(in, actor);
    return block;
}

}  // namespace

void write_spawn_head(BitWriter& out, const Spawn& spawn, NetGuid actor, NetGuid sibling_of) {
    if (sibling_of) return write_guid_near(out, actor, sibling_of);
    out.write(static_cast<std::uint64_t>(spawn.kind), 2);
    write_guid(out, actor);
    if (spawn.kind != SpawnKind::destroyed) write_guid(out, spawn.type);
    if (spawn.kind == SpawnKind::spawned || spawn.kind == SpawnKind::subsystem) write_guid(out, spawn.outer);
}

std::size_t write_content(BitWriter& out, const Content& content) {
    const Block& actor = content.blocks.front();
    const std::size_t start = out.size();
    if (content.spawn) write_spawn_head(out, *content.spawn, actor.guid, content.sibling_of);
    const std::size_t head_bits = out.size() - start;
    write_payload(out, content, actor, write_transform(out, content), first_block_property(content));

    for (const Block& block : std::span(content.blocks).subspan(1)) {
        out.write_bool(true);
        write_block_header(out, block, actor.guid);
        if (block.kind != BlockKind::remove) write_payload(out, content, block, content.fields_of(block), 0);
    }
    out.write_bool(false);
    return head_bits;
}

void read_content(BitReader& in, bool is_open, ClassSource& classes, Content& content) {
    if (is_open) read_spawn(in, classes, content);
    if (in.failed()) return;
    std::size_t start = in.position();
    read_payload(in, content, content.blocks.front(), first_block_property(content));
    content.blocks.front().bits = in.position() - start;

    for (start = in.position(); in.read_bool(); start = in.position()) {
        Block block = read_block_header(in, content.blocks.front().guid);
        block.first_field = content.fields.size();
        if (in.failed() || content.blocks.size() > 2 * limits::subobjects) return in.fail();
        if (block.kind != BlockKind::remove) {
            block.type = classes.class_of_block(block, content);
            if (block.type == nullptr) return in.fail();
            read_payload(in, content, block, 0);
        }
        block.bits = in.position() - start;
        content.blocks.push_back(block);
    }
}

void write_repeat_content(BitWriter& out, const Content& content) {
    const std::span<const Property> properties = properties_of(content.blocks.front());
    for (const Field& field : content.fields) write_bare_value(out, properties[field.index], field);
}

void read_plain_content(BitReader& in, bool is_repeat, FieldShape& last, Content& content) {
    Block& actor = content.blocks.front();
    const std::size_t start = in.position();
    if (is_repeat) {
        last.read_fields(in, properties_of(actor), content.fields);
    } else {
        read_fields(in, properties_of(actor), content.fields, false);
        last.assign(content.fields);
    }
    actor.field_count = content.fields.size();
    actor.bits = in.position() - start + plain_block_header_bits;
}

}  // namespace sheaf::detail
