#include "wire/bit_rope.hpp"

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

void BitRope::add(SharedBits bits) {
    const std::size_t end = size() + bits->size();
    pieces_.push_back({std::move(bits), end});
}

void BitRope::append(BitView bits, std::span<const Splice> splices) {
    std::size_t copied = 0;
    const auto copy_until = [&](std::size_t end) {
        if (end > copied) add(std::make_shared<const BitString>(bits.slice(copied, end - copied)));
        copied = end;
    };
    for (const Splice& splice : splices) {
        copy_until(splice.position);
        add(splice.bits);
    }
    copy_until(bits.size);
}

void BitRope::append(const BitRope& other) {
    for (const Piece& piece : other.pieces_) add(piece.bits);
}

void BitRope::copy_to(BitWriter& out, std::size_t start, std::size_t count) const {
    assert(start + count <= size());
    for (auto piece = std::ranges::upper_bound(pieces_, start, {}, &Piece::end); count > 0; ++piece) {
        const std::size_t left_in_piece = piece->end - start;
        const std::size_t taken = std::min(count, left_in_piece);
        out.append(piece->bits->view().slice(piece->bits->size() - left_in_piece, taken));
        start += taken;
        count -= taken;
    }
}

}  // namespace sheaf::detail
