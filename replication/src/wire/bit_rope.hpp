#pragma once

#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/replication/export.hpp>

#include <memory>
#include <span>
#include <vector>

namespace sheaf::detail {

using SharedBits = std::shared_ptr<const BitString>;

/// Shared bits that a writer left out, and the position in its output where they belong.
struct Splice {
    std::size_t position = 0;
    SharedBits bits;
};

/// A run of bits made of immutable pieces. Ropes share their pieces, so that a large value exists once however many
/// connections are sending it.
class SHEAF_REPLICATION_API BitRope {
public:
    /// Copies `bits`, and puts the splices in between. Those come by rising position.
    void append(BitView bits, std::span<const Splice> splices = {});
    void append(const BitRope& other);

    std::size_t size() const { return pieces_.empty() ? 0 : pieces_.back().end; }
    /// Appends `count` bits from `start` on, which must lie within the rope.
    void copy_to(BitWriter& out, std::size_t start, std::size_t count) const;

private:
    struct Piece {
        SharedBits bits;
        std::size_t end = 0;
    };

    void add(SharedBits bits);

    std::vector<Piece> pieces_;
};

}  // namespace sheaf::detail
