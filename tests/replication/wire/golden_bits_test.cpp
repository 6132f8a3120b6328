// The expected bits are worked out from docs/wire-format.md, not copied from the writer.

#include "stage.hpp"
#include "wire/bunch_codec.hpp"
#include "wire/content.hpp"
#include "wire/guid_codec.hpp"
#include "wire/server_call_codec.hpp"
#include "write_content.hpp"

namespace golden_bits {

using namespace sheaf::detail;
using sheaf::NetGuid;
using support::write_content;

/// In the order of sending.
std::string bits_of(const BitWriter& out) {
    std::string text;
    for (std::size_t i = 0; i < out.size(); ++i) text += out.view().load(i, 1) != 0 ? '1' : '0';
    return text;
}

std::string bits(std::string spaced) {
    std::erase(spaced, ' ');
    return spaced;
}

std::vector<std::uint8_t> bytes_of(const BitWriter& out) {
    return {out.bytes().begin(), out.bytes().end()};
}

TEST_CASE("A GUID is its parity and then its index") {
    const auto [value, expected] = GENERATE(table<std::uint64_t, std::string>({
        {0, "0 1 0000000000"},
        {1, "1 1 000"},
        {3, "1 1 100"},
        {4, "0 1 0100000000"},
        {17, "1 010 000"},
        {2048, "0 010 0000000000"},
    }));
    BitWriter out;
    write_guid(out, {value});
    CHECK(bits_of(out) == bits(expected));
    BitReader in(out.view());
    CHECK(read_guid(in).value == value);
    CHECK(in.remaining() == 0);
}

TEST_CASE("A subobject's GUID is a step from its actor's where it can be") {
    const auto [value, expected] = GENERATE(table<std::uint64_t, std::string>({
        {6, "1 1 0"},
        {10, "1 010 0"},
        {2, "0 0 1 1000000000"},
        {9, "0 1 1 001"},
    }));
    BitWriter out;
    write_guid_near(out, {value}, {4});
    CHECK(bits_of(out) == bits(expected));
    BitReader in(out.view());
    CHECK(read_guid_near(in, {4}).value == value);
}

TEST_CASE("An export is GUID, flags, outer, name and checksum") {
    const Export package{.guid = {3}, .name = "a"};
    const Export type{.guid = {9}, .outer = {3}, .name = "M", .checksum = 0x01020304};
    BitWriter out;
    write_export(out, std::array{&type, &package}, {});
    CHECK(bits_of(out) == bits("11001 101"                                // 9: has path, has checksum
                               " 11100 100"                               // its outer, 3: has path
                               " 010000000000"                            // no outer
                               " 1100 10000110"                           // "a"
                               " 1100 10110010"                           // "M"
                               " 00100000 11000000 01000000 10000000"));  // the checksum
    CHECK(bytes_of(out) == std::vector<std::uint8_t>{0xb3, 0x27, 0x02, 0x30, 0x61, 0xd3, 0x44, 0x30, 0x20, 0x10, 0x00});

    std::vector<Export> read;
    BitReader in(out.view());
    CHECK(read_export(in, read).value == 9);
    CHECK(read == std::vector{package, type});
}

TEST_CASE("An export stops at an outer that the reader knows") {
    const Export door{.guid = {11}, .outer = {5}, .name = "D", .no_load = true};
    BitWriter out;
    write_export(out, std::array{&door}, door.outer);
    CHECK(bits_of(out) == bits("11101 110  11010 000  1100 00100010"));
}

TEST_CASE("An export that nests too deeply is refused") {
    const Export link{.guid = {3}, .name = "x"};
    for (const std::size_t depth : {max_export_depth, max_export_depth + 1, std::size_t{1000}}) {
        BitWriter out;
        write_export(out, std::vector(depth, &link), {});
        std::vector<Export> read;
        BitReader in(out.view());
        read_export(in, read);
        CHECK(in.failed() == (depth > max_export_depth));
    }
}

TEST_CASE("A client names an object without a GUID by GUID 1 and its path") {
    BitWriter out;
    write_server_call(out, {.target = {{5}, {"D"}}, .rpc = 2});
    CHECK(bits_of(out) == bits("11000 110  11010 000  1100 00100010  010 0  0  1"));
}

TEST_CASE("A request has one bit set after its RPC's index") {
    BitWriter out;
    write_server_call(out, {.target = {{5}, {"D"}}, .rpc = 2, .is_request = true});
    CHECK(bits_of(out) == bits("11000 110  11010 000  1100 00100010  010 0  1  1"));
}

TEST_CASE("A joint's tag is its id and its count of parts") {
    BitWriter out;
    write_joint_tag(out, std::nullopt);
    write_joint_tag(out, JointTag{.id = 5, .parts = 2});
    CHECK(bits_of(out) == bits("0  1 1 1010 1 01"));
}

/// Answers as a client would that had been sent these exports.
struct Classes final : ClassSource {
    const sheaf::Engine engine{{.modules = {sample::game_module()}}};

    const ClassLayout pebble{engine.class_of<sample::Pebble>()};
    const ClassLayout referee{engine.class_of<sample::Referee>()};
    const ClassLayout score{engine.class_of<sample::Score>()};

    bool identify_spawned(const Spawn& /*spawn*/, Block& actor) override {
        actor.layout = &pebble;
        return true;
    }
    bool identify_new(Block& block, const Content& /*earlier*/) override {
        block.layout = block.guid.value == 6 ? &referee : &score;
        return true;
    }
    bool identify_numbered(Block& block) override {
        block.guid = {8};
        block.layout = &score;
        return true;
    }
};

/// Reads what was written, and requires that writing it again gives the same bits.
/// Returns what was read.
Content check_round_trip(const BitWriter& out, const Content& written, Classes& classes) {
    Content read{.blocks = {written.spawn ? Block{} : written.blocks.front()}};
    BitReader in(out.view());
    read_content(in, written.spawn.has_value(), classes, read);
    REQUIRE_FALSE(in.failed());
    BitWriter again;
    write_content(again, read);
    CHECK(bits_of(again) == bits_of(out));
    return read;
}

TEST_CASE("A block that creates a subobject has its outer only when that is not the actor") {
    Classes classes;
    const Content content{.spawn = Spawn{SpawnKind::spawned, {5}, {7}},
                          .blocks = {{{.guid = {4}}, &classes.pebble, 0, 1},
                                     {{.kind = BlockKind::create, .guid = {6}, .class_guid = {9}}, &classes.referee},
                                     {{.kind = BlockKind::create,
                                       .guid = {8},
                                       .number = 1,
                                       .class_guid = {11},
                                       .outer = {6},
                                       .has_moved = true},
                                      &classes.score,
                                      1,
                                      1}},
                          .fields = {{.index = 1, .number = {{0, 16384, 0}}}, {.index = 0, .number = {{40}}}}};
    BitWriter out;
    write_content(out, content);
    CHECK(bits_of(out) == bits("00 010100000000 11010 11110"  // spawned: actor 4, archetype 5, level 7
                               " 0"                           // the default location
                               " 1 0000000000000000 0000000000000010 0000000000000000"  // a yaw of 90
                               " 0 0"                         // the default scale and velocity
                               " 0"                           // no fields of the actor
                               " 1 10 100 110 11001 0 1 0"    // create 6, number 0, of class 9, in the actor
                               " 1 10 110 111 11101 1 0 110"  // create 8, number 1, of class 11, moved into 6
                               " 1 1 0001010000 0"            // field 0 is 40
                               " 0"));
    CHECK(check_round_trip(out, content, classes).blocks[1].bits == 17);
}

TEST_CASE("Update and delete blocks") {
    Classes classes;
    Content content{.blocks = {{{.guid = {4}}, &classes.pebble, 0, 2},
                               {{.guid = {8}, .number = 1}, &classes.score, 2, 1},
                               {{.kind = BlockKind::remove, .guid = {6}}}},
                    .fields = {{.index = 0, .number = {{1005, 7, 1022}, {2, 0b101}}},
                               {.index = 7},
                               {.index = 0, .number = {{41}, {1, 1}}}}};
    BitWriter element;
    element.write_string("a");
    content.fields[1].edit = {.removed = {2},
                              .set = {{{3, ElementKey::natural_order(3)}, {BitString(element.view())}}}};

    BitWriter out;
    write_content(out, content);
    CHECK(bits_of(out) == bits("1"
                               " 1 010 101 1011 0111 1"  // field 0: the low 4 bits of x and z
                               " 00111"                  // field 7, an array:
                               " 0 010 1 10"             // an edit that removes element 2
                               " 010 1 01 0"             // and sets element 3, which was appended,
                               " 1 1100 10000110 0"      // to a string
                               " 1 00 110 1 1 100 10 0"  // update number 1: the low 2 bits of field 0
                               " 1 11 110 0"             // remove 6
                               " 0"));
    check_round_trip(out, content, classes);
}

TEST_CASE("A bunch header says open, close, calls and audience") {
    const auto [header, expected] = GENERATE(table<BunchHeader, std::string>({
        {BunchHeader{}, "0 00 0 0"},
        {{.open = true, .audience = owner_audience}, "1 00 0 10 1 0"},
        {{.open = true, .audience = owner_audience, .spawn_key = 3}, "1 00 0 10 1 1 11" + std::string(30, '0')},
        {{.open = true, .audience = 0, .first_call = 1}, "1 00 0 00 010"},
        {{.close = CloseReason::irrelevant, .has_calls = true}, "0 01 1 0"},
        {{.audience = group_audience}, "0 00 0 1 01 1"},
        {{.audience = group_audience, .group_kinds = {"a"}}, "0 00 0 1 01 010 1100 10000110"},
    }));
    BitWriter out;
    write_bunch_header(out, header);
    CHECK(bits_of(out) == bits(expected));
    BitReader in(out.view());
    CHECK(read_bunch_header(in) == header);
}

TEST_CASE("A whole packet with one small update") {
    sample::Stage stage;
    stage.ada.to_client().hold();
    stage.thing.y = 3;
    const std::uint64_t tick = stage.match.server().tick_number();
    stage.match.step();
    REQUIRE(stage.ada.to_client().held().size() == 1);

    BitReader in(std::span(stage.ada.to_client().held().front()));
    CHECK(in.read(1 + 16) == 2U << 1U);  // Packet 2.
    CHECK_FALSE(in.read_bool());         // No acks.
    CHECK(in.read_bool());               // A payload.
    CHECK(in.read_varint(10) == tick);
    BitWriter rest;
    rest.append(in.read_view(in.remaining()));
    CHECK(bits_of(rest) == bits("1000"                   // steps between channels are of order 1
                                " 1 1 01"                // channel 0, plain
                                " 1 00111 010 1101 0 0"  // field 6: the low 4 bits of 1003
                                " 1 0 0"));              // the end
}

TEST_CASE("A blob that is no single string has its references and its length") {
    BitWriter value;
    value.write(5, 3);
    BitWriter out;
    write_blob(out, {BitString(value.view()), {NetGuid{3}, NetGuid{}}});
    CHECK(bits_of(out) == bits("0 011  1 11100  0 0  1 11000 101"));
}

TEST_CASE("A struct's patch lists its members with their sizes, and then their references and bits") {
    BitWriter value;
    value.write(5, 3);
    BitWriter out;
    write_patch_shape(out, {.members = {{1, {3, 0}}, {2, {0, 1}}}});
    write_patch_value(out, {BitString(value.view()), {NetGuid{3}}});
    CHECK(bits_of(out) == bits("0"               // applied to what the client holds
                               " 1 010 1 11100"  // member 1 has no reference and 3 bits
                               " 1 1 010 10000"  // member 2 has one reference and no bits
                               " 0 1 11100 101"));
}

/// What follows the tick in the one packet that the next step sends.
std::string next_payload(sample::Stage& stage) {
    stage.ada.to_client().hold();
    stage.match.step();
    REQUIRE(stage.ada.to_client().held().size() == 1);
    BitReader in(std::span(stage.ada.to_client().held().front()));
    in.read(1 + 16 + 2);
    in.read_varint(10);
    BitWriter rest;
    rest.append(in.read_view(in.remaining()));
    return bits_of(rest);
}

TEST_CASE("An update with the shape of the last one is only its values") {
    sample::Stage stage;
    auto& second = stage.match.world().spawn<sample::Thing>();
    auto& third = stage.match.world().spawn<sample::Thing>();
    stage.match.settle();
    stage.thing.y = 3;
    second.y = -4;
    third.y = 100;
    CHECK(
        next_payload(stage).starts_with(bits("1000"
                                             " 11 01 1 00111 010 1101 0 0"      // channel 0, plain
                                             " 11 1 0010"                       // channel 1, a repeat: 996
                                             " 11 01 1 00111 001 00110010 0 0"  // channel 2 needs 8 bits
                                             " 10 0")));
    stage.ada.to_client().release_all();
    stage.match.settle();
    CHECK(stage.match.differences().empty());
}

TEST_CASE("An open like the last one says only its GUID and its state") {
    sample::Stage stage;
    const auto& first = stage.match.world().spawn<sample::Pebble>();
    stage.match.world().spawn<sample::Pebble>();
    const std::string sibling = bits(
        "11 001"     // the next channel, a sibling
        " 0"         // no exports
        " 1 10"      // the next GUID
        " 0000 0 0"  // the default transform, no fields, no subobjects
        " 10 0");    // the end
    const std::string payload = next_payload(stage);
    CHECK(payload.substr(0, payload.find_last_of('1') + 3).ends_with(sibling));
    stage.ada.to_client().release_all();
    stage.match.settle();
    CHECK(stage.ada.find(first) != nullptr);
    CHECK(stage.match.differences().empty());
}

}  // namespace golden_bits
