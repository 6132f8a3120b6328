#include "wire/content.hpp"

#include "wire/guid_codec.hpp"

#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/replication/limits.hpp>

namespace sheaf::detail {
namespace {

ClassPlan plan_of(const Block& block) {
    return block.layout != nullptr ? block.layout->plans() : block.plan;
}

/// The index of the first property that is not spawn data.
std::size_t first_block_property(const Content& content) {
    return content.spawn && content.spawn->kind == SpawnKind::spawned ? transform_properties : 0;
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
    actor.layout = nullptr;
    actor.plan = {};
    if (spawn.kind == SpawnKind::destroyed) return;
    if (in.failed() || !classes.identify_spawned(spawn, actor)) return in.fail();

    for (std::size_t index = 0; index < first_block_property(content); ++index) {
        start = in.position();
        if (!in.read_bool()) continue;
        Field& field = content.fields.emplace_back();
        field.index = index;
        read_field_value(in, plan_of(actor)[index], field);
        field.bits = in.position() - start;
    }
}

void read_payload(BitReader& in, Content& content, Block& block, std::size_t first_index) {
    const ClassPlan plan = plan_of(block);
    for (bool more = in.read_bool(); more;) {
        const std::size_t start = in.position();
        const std::size_t gap = in.read_size();
        if (in.failed() || gap >= plan.size() - first_index) return in.fail();
        Field& field = content.fields.emplace_back();
        field.index = first_index + gap;
        first_index = field.index + 1;
        read_field_shape(in, plan[field.index], field, content.is_whole(block));
        read_field_value(in, plan[field.index], field);
        more = in.read_bool();
        field.bits = in.position() - start;
    }
    block.field_count = content.fields.size() - block.first_field;
}

/// Gives an update block the GUID and the class of the subobject with its number.
void identify(BitReader& in, ClassSource& classes, Block& block) {
    if (!in.failed() && !classes.identify_numbered(block)) in.fail();
}

Block read_block_header(BitReader& in, ClassSource& classes, const Content& earlier) {
    const NetGuid actor = earlier.blocks.front().guid;
    Block block;
    block.kind = static_cast<BlockKind>(in.read(2));
    if (block.kind != BlockKind::remove) block.number = in.read_varint(subobject_number_order);
    if (block.kind == BlockKind::update) {
        identify(in, classes, block);
        return block;
    }
    block.guid = read_guid_near(in, actor);
    if (block.kind == BlockKind::remove) {
        block.is_hidden = in.read_bool();
        return block;
    }
    if (block.kind == BlockKind::create) {
        block.class_guid = read_guid(in);
        block.has_moved = in.read_bool();
        const bool actor_is_outer = in.read_bool();
        if (!actor_is_outer) block.outer = read_guid_near(in, actor);
    }
    if (!in.failed() && !classes.identify_new(block, earlier)) in.fail();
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

void read_content(BitReader& in, bool is_open, ClassSource& classes, Content& content) {
    if (is_open) read_spawn(in, classes, content);
    if (in.failed()) return;
    std::size_t start = in.position();
    read_payload(in, content, content.blocks.front(), first_block_property(content));
    content.blocks.front().bits = in.position() - start;

    for (start = in.position(); in.read_bool(); start = in.position()) {
        Block block = read_block_header(in, classes, content);
        block.first_field = content.fields.size();
        if (in.failed() || content.blocks.size() > 2 * limits::subobjects) return in.fail();
        if (block.kind != BlockKind::remove) read_payload(in, content, block, 0);
        block.bits = in.position() - start;
        content.blocks.push_back(block);
    }
}

void read_repeated_content(BitReader& in, ClassSource& classes, Content& content) {
    if (content.blocks.size() + content.fields.size() > max_repeated_parts) return in.fail();
    for (Block& block : content.blocks) {
        if (&block != content.blocks.data()) identify(in, classes, block);
        const ClassPlan plan = plan_of(block);
        const std::size_t block_start = in.position();
        for (Field& field : content.fields_of(block)) {
            if (in.failed() || field.index >= plan.size()) return in.fail();
            const std::size_t start = in.position();
            read_field_value(in, plan[field.index], field);
            field.bits = in.position() - start;
        }
        block.bits = in.position() - block_start;
    }
}

}  // namespace sheaf::detail
