#pragma once

#include "wire/content_writer.hpp"

// The server writes content straight from its records. These write what a reader would get, for tests of the reader.
namespace support {

inline void write_field(sheaf::detail::ContentWriter& writer, sheaf::detail::BitWriter& out,
                        const sheaf::detail::FieldPlan& plan, const sheaf::detail::Field& field) {
    using namespace sheaf::detail;
    if (plan.kind == FieldKind::number)
        return writer.number(field.index, plan, field.number.lanes.data(), field.number.shape);
    if (field.patch) return writer.members(field.index, *field.patch, [&] { write_patch_value(out, field.blob); });
    writer.serialised(field.index, [&] {
        if (plan.kind == FieldKind::blob) return write_blob(out, field.blob);
        EditWriter edit(out, plan.kind, field.edit.replace);
        if (!field.edit.replace) edit.begin_list(field.edit.removed.size());
        for (const std::uint64_t id : field.edit.removed) edit.remove(id);
        edit.begin_list(field.edit.set.size());
        for (const auto& [key, value] : field.edit.set) edit.set(key, value);
    });
}

struct WrittenContent {
    std::uint64_t shape = 0;
    sheaf::detail::BitWriter values;
};

inline WrittenContent write_content(sheaf::detail::BitWriter& out, const sheaf::detail::Content& content) {
    using namespace sheaf::detail;
    const sheaf::NetGuid actor = content.blocks.front().guid;
    WrittenContent written;
    BitWriter bits;
    ContentWriter writer(bits, written.values, actor);
    const std::size_t head_bits = content.spawn ? writer.spawn(*content.spawn) : 0;
    for (const Block& block : content.blocks) {
        if (&block != content.blocks.data()) writer.begin_block(block);
        for (const Field& field : content.fields_of(block))
            write_field(writer, bits, (*block.layout)[field.index], field);
    }
    written.shape = writer.finish();
    if (content.spawn) write_spawn_head(out, *content.spawn, actor, content.sibling_of);
    out.append(bits.view().slice(head_bits, bits.size() - head_bits));
    return written;
}

}  // namespace support
