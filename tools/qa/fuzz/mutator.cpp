#include "mutator.hpp"

#include "pieces.hpp"

#include <sheaf/net/detail/bit_writer.hpp>

#include <algorithm>
#include <array>
#include <random>

namespace sheaf::fuzz {
namespace {

constexpr auto odd_values = std::to_array<std::string_view>({"0",
                                                             "1",
                                                             "-1",
                                                             "2",
                                                             "255",
                                                             "256",
                                                             "2147483648",
                                                             "4294967295",
                                                             "4294967296",
                                                             "9223372036854775807",
                                                             "-9223372036854775808",
                                                             "18446744073709551615",
                                                             "0.5",
                                                             "1e-320",
                                                             "1e39",
                                                             "-1e308",
                                                             "true",
                                                             "false",
                                                             "[]",
                                                             "{}",
                                                             "[[]]",
                                                             "[0, 0, 0]",
                                                             R"("")",
                                                             R"("/")",
                                                             R"("\u001b[2J\n")",
                                                             R"("\u009b")"});

class Mutator {
public:
    explicit Mutator(std::uint32_t seed) : dice_(seed) {}

    std::size_t below(std::size_t end) { return end == 0 ? 0 : dice_() % end; }

    /// Drops, repeats or moves one of the parts between marks.
    std::string rearrange(std::string_view input, std::string_view mark) {
        std::vector<std::string_view> parts = split(input, mark);
        const auto any_place = [&] { return parts.begin() + static_cast<std::ptrdiff_t>(below(parts.size() + 1)); };
        const auto chosen = parts.begin() + static_cast<std::ptrdiff_t>(below(parts.size()));
        const std::string_view part = *chosen;
        const std::size_t kind = below(3);
        if (kind != 0) parts.erase(chosen);
        if (kind != 1) parts.insert(any_place(), part);
        return join(parts, mark);
    }

    /// Replaces a run of bits in one piece by a run of another length.
    std::string splice_bits(std::string_view input) {
        std::vector<std::string_view> pieces = split(input);
        const std::size_t at_byte = below(input.size());
        const auto holds_it = [&](std::string_view each) {
            return each.data() + each.size() >= input.data() + at_byte;
        };
        std::string_view& piece = *std::ranges::find_if(pieces, holds_it);
        const detail::BitView bits{bytes_of(piece).data(), 0, piece.size() * 8};
        const std::size_t start = below(bits.size + 1);
        const std::size_t end = std::min(bits.size, start + below(below(2) == 0 ? 3 : 24));

        detail::BitWriter out;
        out.append(bits.slice(0, start));
        if (const std::size_t kind = below(4); kind == 0) {
            // Of any magnitude, and often next to a power of two.
            const std::uint64_t power = std::uint64_t{1} << below(64);
            const std::uint64_t number = power + below(3) - 2;
            out.write_varint(number, static_cast<unsigned>(below(11)));
        } else if (kind == 1) {
            const std::size_t from = below(bits.size);
            out.append(bits.slice(from, below(std::min<std::size_t>(bits.size - from, 200))));
        } else {
            const std::uint64_t noise = dice_();
            out.write(noise, static_cast<unsigned>(below(4)));
        }
        out.append(bits.slice(end, bits.size - end));
        const std::string changed = text_of(out.bytes());
        piece = changed;
        return join(pieces);
    }

    /// Replaces a number or a string by another from the input, or by an odd one.
    std::string replace_value(std::string_view input) {
        const std::string_view old = any_value(input);
        const std::string_view other = below(2) == 0 ? any_value(input) : odd_values.at(below(odd_values.size()));
        return std::string(input).replace(static_cast<std::size_t>(old.data() - input.data()), old.size(), other);
    }

private:
    /// Empty if none follows the place that was drawn.
    std::string_view any_value(std::string_view text) {
        const std::size_t sign = std::min(text.find_first_of(":=[", below(text.size())), text.size());
        text.remove_prefix(std::min(text.find_first_not_of(":=[ ", sign), text.size()));
        if (text.starts_with('"')) return text.substr(0, text.find('"', 1) + 1);
        return text.substr(0, text.find_first_of(",{}]\n"));
    }

    std::mt19937 dice_;
};

}  // namespace

std::string mutate(std::string_view input, Syntax syntax, std::uint32_t seed) {
    Mutator mutator(seed);
    if (syntax == Syntax::bits) {
        return mutator.below(8) == 0 ? mutator.rearrange(input, piece_mark) : mutator.splice_bits(input);
    }
    return mutator.below(4) == 0 ? mutator.rearrange(input, "\n") : mutator.replace_value(input);
}

}  // namespace sheaf::fuzz
