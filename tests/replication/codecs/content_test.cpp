#include "wire/content.hpp"
#include "any_fields.hpp"

#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/gameplay/pawn.hpp>
#include <sheaf/core/world/engine.hpp>

namespace codecs {

/// Every block is a pawn's, since to the codec a class is only a list of properties.
struct Pawns final : ClassSource {
    const Class* class_of_spawn(const Spawn& /*spawn*/) override { return &type; }
    const Class* class_of_block(const Block& /*block*/, const Content& /*earlier*/) override { return &type; }

    void add_block(Content& content, Block block, bool has_fields) const {
        block.first_field = content.fields.size();
        if (block.kind != BlockKind::remove) block.type = &type;
        if (block.kind != BlockKind::remove && has_fields) {
            for (Field& field : any_fields(type.info().properties, content.is_whole(block))) {
                content.fields.push_back(std::move(field));
            }
        }
        block.field_count = content.fields.size() - block.first_field;
        content.blocks.push_back(block);
    }

    Content any_content() const {
        Content content;
        const NetGuid actor = any_guid();
        const auto any_neighbour = [&] { return either() ? NetGuid{actor.value + any_natural(9)} : any_guid(); };
        if (below(3) != 0) {
            Spawn& spawn = content.spawn.emplace(Spawn{static_cast<SpawnKind>(below(3)), any_guid()});
            if (spawn.kind != SpawnKind::placed) spawn.outer = any_guid();
            if (either()) content.sibling_of = {std::max<std::uint64_t>(2, actor.value - any_natural(9) % actor.value)};
        }
        add_block(content, {.guid = actor}, either());
        for (std::size_t left = below(4); left > 0; --left) {
            Block block{static_cast<BlockKind>(below(4)), any_neighbour()};
            if (block.kind == BlockKind::create) block.class_guid = any_guid();
            if (block.kind == BlockKind::create && either()) block.outer = any_neighbour();
            add_block(content, block, either());
        }
        return content;
    }

    const Engine engine{{}};
    const Class& type = engine.class_of<Pawn>();
};

bool is_same_content(const Content& read, const Content& sent) {
    const auto is_same_block = [&](const Block& a, const Block& b) {
        return a.kind == b.kind && a.guid == b.guid && a.type == b.type && a.class_guid == b.class_guid &&
               a.outer == b.outer && are_same_fields(read.fields_of(a), sent.fields_of(b));
    };
    return read.spawn == sent.spawn && std::ranges::equal(read.blocks, sent.blocks, is_same_block);
}

/// The sizes that reading has noted, and the bit that ends the blocks.
std::size_t noted_bits(const Content& read) {
    std::size_t bits = 1 + (read.spawn ? read.spawn_head_bits : 0);
    for (const Block& block : read.blocks) bits += block.bits;
    if (!read.spawn || read.spawn->kind != SpawnKind::spawned) return bits;

    // A value of the transform that is left out takes one bit.
    bits += transform_properties;
    for (const Field& field : read.fields_of(read.blocks[0]))
        bits += field.index < transform_properties ? field.bits - 1 : 0;
    return bits;
}

TEST_CASE("The blocks of an update, an open and a sibling open are read back") {
    Pawns pawns;
    check_always([&] {
        Content sent = pawns.any_content();
        const auto reads_back = [&](BitReader& in) {
            Content read{.blocks = {sent.spawn ? Block{} : Block{.guid = sent.blocks[0].guid, .type = &pawns.type}}};
            read.sibling_of = sent.sibling_of;
            if (sent.sibling_of) read.spawn = sent.spawn;
            const std::size_t start = in.position();
            read_content(in, sent.spawn.has_value(), pawns, read);
            return !in.failed() && is_same_content(read, sent) && noted_bits(read) == in.position() - start;
        };
        expect_round_trip([&](BitWriter& out) { write_content(out, sent); }, reads_back);
    });
}

TEST_CASE("A plain bunch is read back, and so is a repeat of its shape with other values") {
    const Pawns pawns;
    check_always([&] {
        Content plain;
        pawns.add_block(plain, {.guid = any_guid()}, true);
        Content repeat = plain;
        for (Field& field : repeat.fields) redraw_value(pawns.type.info().properties[field.index], field);

        const auto write = [&](BitWriter& out) {
            BitWriter general;
            write_content(general, plain);
            out.append(plain_fields(general.view()));
            write_repeat_content(out, repeat);
        };
        expect_round_trip(write, [&](BitReader& in) {
            FieldShape shape;
            return std::ranges::all_of(std::array{&plain, &repeat}, [&](const Content* sent) {
                Content read{.blocks = {{.guid = sent->blocks[0].guid, .type = &pawns.type}}};
                read_plain_content(in, sent == &repeat, shape, read);
                return !in.failed() && is_same_content(read, *sent);
            });
        });
    });
}

}  // namespace codecs
