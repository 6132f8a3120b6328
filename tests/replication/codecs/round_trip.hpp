#pragma once

#include "draw.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>

#include <catch.hpp>

namespace codecs {

using namespace sheaf;
using namespace sheaf::detail;

/// Not a macro, so that each `expect` inside the property knows its own line.
inline void check_always(const std::function<void()>& property) {
    CHECK(always(property));
}

/// What every codec of bits owes. Wherever the bits lie and whatever follows, `reads_back` reads exactly what `write`
/// wrote, and says that it is the same. If they are cut short it fails the reader. If one is flipped it does no harm.
inline void expect_round_trip(FunctionRef<void(BitWriter&)> write, FunctionRef<bool(BitReader&)> reads_back) {
    BitWriter out;
    out.append(any_bits(24).view());
    const std::size_t start = out.size();
    write(out);
    const std::size_t size = out.size() - start;
    out.append(any_bits(80).view());

    for (const std::size_t end : {size, out.size() - start}) {
        BitReader in(out.view().slice(start, end));
        expect(reads_back(in));
        expect(!in.failed() && in.position() == size);
    }
    if (size == 0) return;
    const BitView written = out.view().slice(start, size);
    for (const std::size_t end : {std::size_t{0}, static_cast<std::size_t>(below(size)), size - 1}) {
        BitReader in(written.slice(0, end));
        reads_back(in);
        expect(in.failed() && in.remaining() == 0);
    }

    const std::size_t at = below(size);
    BitWriter damaged;
    damaged.append(written.slice(0, at));
    damaged.write(~written.load(at, 1), 1);
    damaged.append(written.slice(at + 1, size - at - 1));
    BitReader in(damaged.view());
    reads_back(in);
    expect(in.position() <= size);
}

}  // namespace codecs
