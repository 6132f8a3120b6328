#include "any_fields.hpp"

namespace codecs {

Property any_property() {
    Property property{.kind = either() ? PropertyKind::number : static_cast<PropertyKind>(below(4))};
    if (property.kind != PropertyKind::number) return property;
    NumberFormat format{NumberKind::unsigned_integer, std::size_t{1} << below(4), 1};
    if (either()) format = {NumberKind::angle, 4, 1 + below(3), {}, {}, static_cast<unsigned>(1 + below(32))};
    property.quantiser = make_quantiser(format);
    return property;
}

std::vector<Property> any_properties() {
    std::vector<Property> properties = some(8, any_property);
    properties.push_back(any_property());
    return properties;
}

TEST_CASE("The fields of any class are read back") {
    check_always([] {
        const std::vector<Property> properties = any_properties();
        const bool whole = either();
        const std::size_t first = below(properties.size());
        const std::vector<Field> sent = any_fields(properties, whole, first);
        expect_round_trip([&](BitWriter& out) { write_fields(out, properties, sent, whole, first); },
                          [&](BitReader& in) {
                              std::vector<Field> read;
                              read_fields(in, properties, read, whole, first);
                              return are_same_fields(read, sent);
                          });
    });
}

TEST_CASE("Two shapes have the same key only if they are the same") {
    check_always([] {
        const std::vector<Property> properties = any_properties();
        const std::vector<Field> fields = any_fields(properties, false);
        std::vector<Field> others = fields;
        if (either()) {
            // The nearest miss: all but the last field stay.
            others.pop_back();
            const std::size_t first = others.empty() ? 0 : others.back().index + 1;
            others.push_back(any_fields(properties, false, first).front());
        }
        for (Field& field : others) redraw_value(properties[field.index], field);
        const std::uint64_t key = FieldShape::key_of(fields);
        expect(key == 0 || (key == FieldShape::key_of(others)) == std::ranges::equal(fields, others, has_same_shape));
    });
}

TEST_CASE("The low bits of a number give it from any value that they cover") {
    check_always([] {
        const std::array bits{static_cast<unsigned>(1 + below(64))};
        const Lane value = any_natural(bits[0]);
        const std::vector<Lane> held = some(4, [&] { return low_bits(value + any_integer(), bits[0]); });
        LaneUpdate sent{.lanes = {value}};
        for (const Lane each : held) sent.cover(0, bits[0], each);
        for (const Lane each : held) {
            LaneUpdate read = sent;
            read.lanes[0] = low_bits(value, std::min<unsigned>(sent.width, bits[0]));
            read.resolve(bits, std::array{each});
            expect(read.is_whole() && read.lanes[0] == value);
        }
    });
}

}  // namespace codecs
