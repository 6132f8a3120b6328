#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>

#include <catch.hpp>

#include <limits>
#include <random>
#include <string>
#include <vector>

namespace bit_encoding_test {

using namespace sheaf::detail;
using Bytes = std::vector<std::uint8_t>;

constexpr std::uint64_t largest = std::numeric_limits<std::uint64_t>::max();

Bytes bytes_of(const BitWriter& writer) {
    return {writer.bytes().begin(), writer.bytes().end()};
}

/// The bits in the order in which they were written.
std::string digits(BitView bits) {
    std::string text;
    for (std::size_t bit = bits.offset; bit < bits.offset + bits.size; ++bit) {
        text += ((bits.data[bit / 8] >> (bit % 8)) & 1) != 0 ? '1' : '0';
    }
    return text;
}

std::string varint_digits(std::uint64_t value, unsigned order) {
    BitWriter writer;
    writer.write_varint(value, order);
    return digits(writer.view());
}

Bytes noise(std::size_t size) {
    std::mt19937 random(7);
    Bytes bytes(size);
    for (auto& byte : bytes) byte = static_cast<std::uint8_t>(random());
    return bytes;
}

TEST_CASE("fields are masked and packed from the least significant bit") {
    BitWriter writer;
    writer.write_bool(true);
    writer.write(0xFA, 3);
    writer.write(0xFFFF, 0);
    writer.write(0x0123456789ABCDEF, 64);
    CHECK(writer.size() == 68);
    CHECK(bytes_of(writer) == Bytes{0xF5, 0xDE, 0xBC, 0x9A, 0x78, 0x56, 0x34, 0x12, 0x00});
}

TEST_CASE("varints and strings have fixed encodings") {
    CHECK(varint_digits(0, 0) == "1");
    CHECK(varint_digits(1, 0) == "010");
    CHECK(varint_digits(2, 0) == "011");
    CHECK(varint_digits(4, 0) == "00110");
    CHECK(varint_digits(6, 3) == "1011");
    CHECK(varint_digits(17, 3) == "011100");
    CHECK(varint_digits(largest, 0) == std::string(64, '0') + "1" + std::string(64, '0'));

    BitWriter writer;
    writer.write_signed(-1);
    writer.write_signed(1);
    CHECK(digits(writer.view()) == "010011");
    writer.clear();
    writer.write_string("hi");
    CHECK(bytes_of(writer) == Bytes{0x85, 0x96, 0x06});
}

TEST_CASE("random fields read back as written") {
    std::mt19937_64 random(GENERATE(1U, 2U, 3U));
    struct Field {
        std::uint64_t value;
        unsigned width;
    };
    std::vector<Field> fields;
    for (unsigned width = 0; width < 64; ++width) {
        for (const std::uint64_t value : {std::uint64_t{0}, largest, largest - 1, largest / 2, (largest / 2) + 1}) {
            fields.push_back({.value = value, .width = width});
        }
        for (int shift = 0; shift < 64; ++shift) fields.push_back({.value = random() >> shift, .width = width});
    }

    BitWriter writer;
    for (const auto [value, width] : fields) {
        writer.write(value, width + 1);
        const std::size_t before = writer.size();
        writer.write_varint(value, width);
        REQUIRE(writer.size() - before == varint_bits(value, width));
        writer.write_signed(static_cast<std::int64_t>(value), width);
        writer.write_string(std::to_string(value));
    }
    const Bytes exact = bytes_of(writer);
    BitReader reader(exact);
    for (const auto [value, width] : fields) {
        REQUIRE(reader.read(width + 1) == low_bits(value, width + 1));
        REQUIRE(reader.read_varint(width) == value);
        REQUIRE(reader.read_signed(width) == static_cast<std::int64_t>(value));
        REQUIRE(reader.read_string(20) == std::to_string(value));
    }
    CHECK(reader.position() == writer.size());
    CHECK_FALSE(reader.failed());
}

TEST_CASE("append copies at every alignment of source and destination") {
    for (const std::size_t size : {0U, 1U, 57U, 63U, 64U, 65U, 71U, 128U, 135U, 1000U}) {
        for (std::size_t offset = 0; offset < 9; ++offset) {
            const Bytes source = noise(bytes_for_bits(offset + size));
            const BitView bits{.data = source.data(), .offset = offset, .size = size};
            for (unsigned lead = 0; lead < 9; ++lead) {
                BitWriter writer;
                writer.write(largest, lead);
                writer.append(bits);
                writer.write(0, 9);
                REQUIRE(digits(writer.view()) == std::string(lead, '1') + digits(bits) + "000000000");
                REQUIRE(writer.view().slice(lead, size) == bits);
            }
        }
    }
}

TEST_CASE("a writer can append its own content") {
    BitWriter writer;
    writer.write(0b10011, 5);
    std::string expected = "11001";
    for (int doubling = 0; doubling < 10; ++doubling) {
        writer.append(writer.view());
        expected += expected;
    }
    CHECK(digits(writer.view()) == expected);
}

TEST_CASE("truncated bits leave no trace") {
    BitWriter writer;
    writer.write(largest, 64);
    writer.write(largest, 64);
    writer.truncate(3);
    CHECK(bytes_of(writer) == Bytes{0x07});
    writer.truncate(100);
    writer.write(0, 20);
    CHECK(bytes_of(writer) == Bytes{0x07, 0x00, 0x00});
}

TEST_CASE("input cut short at any bit fails the reader for good") {
    BitWriter writer;
    writer.write(5, 13);
    writer.write_varint(largest);
    writer.write_string("some text");
    writer.write_varint(300, 2);
    for (std::size_t size = 0; size < writer.size(); ++size) {
        const Bytes exact(writer.bytes().data(), writer.bytes().data() + bytes_for_bits(size));
        BitReader reader(BitView{.data = exact.data(), .offset = 0, .size = size});
        reader.read(13);
        reader.read_varint();
        reader.read_string(100);
        REQUIRE(reader.read_varint(2) == 0);
        REQUIRE(reader.failed());
        REQUIRE(reader.remaining() == 0);
        REQUIRE_FALSE(reader.read_bool());
        REQUIRE(reader.read_view(1).empty());
    }
}

TEST_CASE("a varint beyond 64 bits fails the reader") {
    const auto fails = [](unsigned zeros, std::uint64_t tail, unsigned order) {
        BitWriter writer;
        for (unsigned zero = 0; zero < zeros; ++zero) writer.write_bool(false);
        writer.write_bool(true);
        for (const std::uint64_t word : {tail, std::uint64_t{0}, std::uint64_t{0}}) writer.write(word, 64);
        BitReader reader(writer.view());
        return reader.read_varint(order) == 0 && reader.failed();
    };
    CHECK_FALSE(fails(64, 0, 0));
    CHECK(fails(64, 1, 0));
    CHECK(fails(65, 0, 0));
    CHECK_FALSE(fails(61, 0, 3));
    CHECK(fails(61, 1, 3));
}

TEST_CASE("a string longer than its limit or its input fails the reader") {
    BitWriter writer;
    writer.write_string("four");
    BitReader limited(writer.view());
    CHECK(limited.read_string(3).empty());
    CHECK(limited.failed());

    writer.clear();
    writer.write_varint(largest / 4, string_length_order);
    BitReader unlimited(writer.view());
    CHECK(unlimited.read_string(SIZE_MAX).empty());
    CHECK(unlimited.failed());
}

TEST_CASE("a bit string keeps its own copy at any size") {
    const Bytes source = noise(100);
    const std::size_t size = GENERATE(9U, 64U, 192U, 193U, 700U);
    const BitView bits{.data = source.data(), .offset = 3, .size = size};

    BitString original(bits);
    const BitString copy = original;
    CHECK(digits(copy.view()) == digits(bits));
    CHECK(copy.view() != bits.slice(0, size - 1));
    CHECK(copy.view() != BitView{.data = source.data(), .offset = 4, .size = size});

    BitString moved;
    moved = std::move(original);
    CHECK(moved == copy);
    const std::uint8_t* const storage = moved.view().data;
    moved.assign(moved.view().slice(5, size - 5));
    CHECK(digits(moved.view()) == digits(bits).substr(5));
    moved.assign({});
    CHECK(moved.empty());
    moved = copy;
    CHECK(moved.view().data == storage);
}

}  // namespace bit_encoding_test
