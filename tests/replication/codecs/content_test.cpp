#include "wire/content.hpp"
#include "any_fields.hpp"
#include "write_content.hpp"

#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/gameplay/pawn.hpp>
#include <sheaf/core/world/engine.hpp>

namespace codecs {

/// Every block is a pawn's, since to the codec a class is only a list of properties.
struct Pawns final : ClassSource {
    bool identify_spawned(const Spawn& /*spawn*/, Block& actor) override { return identify(actor); }
    bool identify_new(Block& block, const Content& /*earlier*/) override { return identify(block); }
    bool identify_numbered(Block& block) override {
        block.guid = guid_with(block.number);
        return identify(block);
    }
    bool identify(Block& block) const {
        block.layout = &layout;
        return true;
    }
    static NetGuid guid_with(std::uint64_t number) { return NetGuid::make(number + 1, false); }

    void add_block(Content& content, Block block, bool has_fields) const {
        block.first_field = content.fields.size();
        if (block.kind != BlockKind::remove) block.layout = &layout;
        if (block.kind != BlockKind::remove && has_fields) {
            for (Field& field : any_fields(layout.plans(), content.is_whole(block))) {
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
        add_block(content, {{.guid = actor}}, either());
        for (std::size_t left = below(4); left > 0; --left) {
            Block block{{static_cast<BlockKind>(below(4)), any_neighbour()}};
            if (block.kind != BlockKind::remove) block.number = any_natural(20);
            if (block.kind == BlockKind::update) block.guid = guid_with(block.number);
            if (block.kind == BlockKind::create) block.class_guid = any_guid();
            if (block.kind == BlockKind::create) block.has_moved = either();
            if (block.kind == BlockKind::create && either()) block.outer = any_neighbour();
            add_block(content, block, either());
        }
        return content;
    }

    const Engine engine{{}};
    const ClassLayout layout{engine.class_of<Pawn>()};
};

bool is_same_content(const Content& read, const Content& sent) {
    const auto is_same_block = [&](const Block& a, const Block& b) {
        return a.kind == b.kind && a.guid == b.guid && a.layout == b.layout && a.number == b.number &&
               a.class_guid == b.class_guid && a.outer == b.outer && a.has_moved == b.has_moved &&
               are_same_fields(read.fields_of(a), sent.fields_of(b));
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
            Content read{.blocks = {sent.spawn ? Block{} : Block{{.guid = sent.blocks[0].guid}, &pawns.layout}}};
            read.sibling_of = sent.sibling_of;
            if (sent.sibling_of) read.spawn = sent.spawn;
            const std::size_t start = in.position();
            read_content(in, sent.spawn.has_value(), pawns, read);
            return !in.failed() && is_same_content(read, sent) && noted_bits(read) == in.position() - start;
        };
        expect_round_trip([&](BitWriter& out) { support::write_content(out, sent); }, reads_back);
    });
}

TEST_CASE("A plain bunch is read back, and so is a repeat of its shape with other values") {
    Pawns pawns;
    check_always([&] {
        Content plain;
        pawns.add_block(plain, {{.guid = any_guid()}}, either());
        if (const std::uint64_t number = below(4); number > 0)
            pawns.add_block(plain, {{.guid = Pawns::guid_with(number), .number = number}}, true);
        Content repeat = plain;
        for (Field& field : repeat.fields) redraw_value(pawns.layout[field.index], field);
        BitWriter unsent;
        const support::WrittenContent repeated = support::write_content(unsent, repeat);

        const auto write = [&](BitWriter& out) {
            support::write_content(out, plain);
            if (repeated.shape != 0) out.append(repeated.values.view());
        };
        expect_round_trip(write, [&](BitReader& in) {
            Content read{.blocks = {{{.guid = plain.blocks[0].guid}, &pawns.layout}}};
            read_content(in, false, pawns, read);
            if (in.failed() || !is_same_content(read, plain)) return false;
            if (repeated.shape != 0) read_repeated_content(in, pawns, read);
            return repeated.shape == 0 || (!in.failed() && is_same_content(read, repeat));
        });
    });
}

}  // namespace codecs
