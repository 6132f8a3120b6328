#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// An input may hold several packets, frames or files. A delimiter separates them, since length prefixes would not
// survive mutation.
namespace sheaf::fuzz {

inline constexpr std::string_view piece_mark = "\n~~\n";

/// Returns at least one piece.
inline std::vector<std::string_view> split(std::string_view input, std::string_view mark = piece_mark) {
    std::vector<std::string_view> pieces;
    for (std::size_t end = input.find(mark); end != std::string_view::npos; end = input.find(mark)) {
        pieces.push_back(input.substr(0, end));
        input.remove_prefix(end + mark.size());
    }
    pieces.push_back(input);
    return pieces;
}

template <class Pieces = std::vector<std::string>>
std::string join(const Pieces& pieces, std::string_view mark = piece_mark) {
    std::string input;
    for (const auto& piece : pieces) input.append(&piece == pieces.data() ? "" : mark).append(piece);
    return input;
}

/// Zero once the piece is used up.
inline std::uint8_t take_byte(std::string_view& piece) {
    if (piece.empty()) return 0;
    const auto byte = static_cast<std::uint8_t>(piece.front());
    piece.remove_prefix(1);
    return byte;
}

/// What `take_byte` reads back.
inline std::string as_byte(std::uint64_t value) {
    return {static_cast<char>(value)};
}

}  // namespace sheaf::fuzz
