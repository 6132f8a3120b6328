#include "round_trip.hpp"

namespace codecs {

TEST_CASE("Numbers of any width are read back") {
    check_always([] {
        const auto width = static_cast<unsigned>(below(65));
        const std::uint64_t value = any_natural();
        expect_round_trip([&](BitWriter& out) { out.write(value, width); },
                          [&](BitReader& in) { return in.read(width) == low_bits(value, width); });
    });
}

TEST_CASE("Varints of any order are read back, and take the bits that varint_bits says") {
    check_always([] {
        const auto order = static_cast<unsigned>(below(64));
        const std::uint64_t natural = any_natural();
        const std::int64_t integer = any_integer();
        expect_round_trip([&](BitWriter& out) { out.write_varint(natural, order); },
                          [&](BitReader& in) {
                              return in.read_varint(order) == natural && in.position() == varint_bits(natural, order);
                          });
        expect_round_trip([&](BitWriter& out) { out.write_signed(integer, order); },
                          [&](BitReader& in) { return in.read_signed(order) == integer; });
    });
}

TEST_CASE("Two codes that are joined give the bits that they give one by one") {
    check_always([] {
        const auto any_code = [](std::uint64_t most_bits) {
            const auto size = static_cast<unsigned>(below(most_bits + 1));
            return sheaf::detail::BitCode{low_bits(any_natural(), size), size};
        };
        const auto first = any_code(64);
        const auto second = any_code(64 - first.size);
        BitWriter together;
        together.append(any_bits().view());
        BitWriter singly = together;
        together.write(first.then(second));
        singly.write(first);
        singly.write(second);
        expect(together.view() == singly.view());
    });
}

TEST_CASE("A varint has one spelling") {
    check_always([] {
        const auto order = static_cast<unsigned>(below(64));
        BitWriter noise;
        noise.write(0, static_cast<unsigned>(any_natural(6)));
        noise.append(any_bits().view());
        BitReader in(noise.view());
        BitWriter again;
        again.write_varint(in.read_varint(order), order);
        expect(in.failed() || again.view() == noise.view().slice(0, in.position()));
    });
}

TEST_CASE("A string is read back unless it is above the reader's limit") {
    check_always([] {
        const std::string text = any_bytes(100) + "x";
        expect_round_trip([&](BitWriter& out) { out.write_string(text); },
                          [&](BitReader& in) { return in.read_string(text.size()) == text; });
        BitWriter out;
        out.write_string(text);
        BitReader in(out.view());
        expect(in.read_string(text.size() - 1).empty() && in.failed());
    });
}

TEST_CASE("A bit writer does what a list of bits would") {
    check_always([] {
        BitWriter writer;
        std::vector<bool> model;
        for (std::size_t steps = below(12); steps > 0; --steps) {
            const BitString other = any_bits();
            const BitView source = either() ? other.view() : writer.view();
            const std::size_t start = below(source.size + 1);
            const BitView added = source.slice(start, below(source.size - start + 1));
            for (std::size_t i = added.offset; i < added.offset + added.size; ++i) {
                model.push_back((added.data[i / 8] >> (i % 8) & 1) != 0);
            }
            writer.append(added);
            if (either()) model.resize(below(model.size() + 1));
            writer.truncate(model.size());
        }
        expect(BitString(writer.view()) == writer.view() && writer.size() == model.size());
        model.resize(writer.bytes().size() * 8);
        for (std::size_t i = 0; i < model.size(); ++i) expect((writer.bytes()[i / 8] >> (i % 8) & 1) == model[i]);
    });
}

}  // namespace codecs
