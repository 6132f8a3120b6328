#include "any_fields.hpp"
#include "write_content.hpp"

namespace codecs {

FieldPlan any_plan() {
    if (either()) return {.kind = static_cast<FieldKind>(1 + below(4))};
    NumberFormat format{NumberKind::unsigned_integer, std::size_t{1} << below(4), 1};
    if (either()) format = {NumberKind::angle, 4, 1 + below(3), {}, {}, {}, static_cast<unsigned>(1 + below(32))};
    return FieldPlan::of_number(*make_quantiser(format));
}

std::vector<FieldPlan> any_plans() {
    std::vector<FieldPlan> plans = some(8, any_plan);
    plans.push_back(any_plan());
    return plans;
}

/// Returns the key of their shape.
std::uint64_t write_fields(BitWriter& out, ClassPlan plans, std::span<const Field> fields) {
    BitWriter values;
    ContentWriter writer(out, values, {});
    for (const Field& field : fields) support::write_field(writer, out, plans[field.index], field);
    return writer.finish();
}

TEST_CASE("The fields of any class are read back") {
    check_always([] {
        const std::vector<FieldPlan> plans = any_plans();
        const std::vector<Field> sent = any_fields(plans, false);
        expect_round_trip([&](BitWriter& out) { write_fields(out, plans, sent); },
                          [&](BitReader& in) {
                              std::vector<Field> read;
                              for (std::size_t index = 0; in.read_bool(); ++index) {
                                  index += in.read_varint();
                                  if (index >= plans.size()) return false;
                                  Field& field = read.emplace_back(Field{index});
                                  read_field_shape(in, plans[index], field, false);
                                  read_field_value(in, plans[index], field);
                              }
                              return !in.read_bool() && are_same_fields(read, sent);
                          });
    });
}

TEST_CASE("Two shapes have the same key only if they are the same") {
    check_always([] {
        const std::vector<FieldPlan> plans = any_plans();
        const std::vector<Field> fields = any_fields(plans, false);
        std::vector<Field> others = fields;
        if (either()) {
            // The nearest miss: all but the last field stay.
            others.pop_back();
            const std::size_t first = others.empty() ? 0 : others.back().index + 1;
            others.push_back(any_fields(plans, false, first).front());
        }
        for (Field& field : others) redraw_value(plans[field.index], field);
        BitWriter out;
        const std::uint64_t key = write_fields(out, plans, fields);
        const std::uint64_t other_key = write_fields(out, plans, others);
        expect(key == 0 || other_key == 0 || (key == other_key) == std::ranges::equal(fields, others, has_same_shape));
    });
}

TEST_CASE("The low bits of a number give it from any value that they cover") {
    check_always([] {
        const FieldPlan plan{.lane_count = 1, .lane_bits = {static_cast<std::uint8_t>(1 + below(64))}};
        const Lane value = any_natural(plan.lane_bits[0]);
        const std::vector<Lane> held = some(4, [&] { return low_bits(value + any_integer(), plan.lane_bits[0]); });
        NumberShape shape;
        for (const Lane each : held) shape.cover(plan, 0, each, value);
        const LaneUpdate read{{low_bits(value, shape.bits_of(plan, 0))}, shape};
        for (const Lane each : held) expect(read.resolve(plan, std::array{each})[0] == value);
    });
}

TEST_CASE("A struct's patch gives its newest value from any version since the baseline") {
    check_always([] {
        std::vector<Blob> members = some(5, any_blob);
        const auto store = [&](StructCopy& copy, Version version) {
            BitWriter bits;
            Blob whole;
            std::vector<MemberSize> sizes;
            for (const Blob& member : members) {
                bits.append(member.bits.view());
                whole.references.insert(whole.references.end(), member.references.begin(), member.references.end());
                sizes.push_back({static_cast<std::uint32_t>(member.bits.size()),
                                 static_cast<std::uint32_t>(member.references.size())});
            }
            whole.bits.assign(bits.view());
            copy.assign(whole, sizes, version);
        };
        std::vector<StructCopy> versions(1);
        store(versions.front(), 0);
        for (Version version = 1; version < 6; ++version) {
            if (members.empty() || below(5) == 0) members.resize(1 + below(5));
            members.at(below(members.size())) = any_blob();
            versions.push_back(versions.back());
            store(versions.back(), version);
        }
        const auto baseline = static_cast<Version>(below(versions.size()));
        StructPatcher sender;
        sender.cut(versions.back(), versions.front(), baseline);
        for (const StructCopy& held : std::span(versions).subspan(baseline)) {
            StructPatcher receiver;
            expect(static_cast<bool>(receiver.apply(sender.patch(), sender.blob(), held, versions.front())));
            expect(receiver.blob() == versions.back());
        }
    });
}

TEST_CASE("A patch that does not fit its struct is refused") {
    StructCopy held;
    held.members.resize(2);
    StructPatcher patcher;
    CHECK(patcher.apply({.members = {{2}}}, {}, held, held).error() == "it has a member too many");
    CHECK(patcher.apply({.new_count = 3}, {}, held, held).error() == "it lacks a member");
}

}  // namespace codecs
