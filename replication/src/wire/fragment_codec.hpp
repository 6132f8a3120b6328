#pragma once

#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/replication/export.hpp>

#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

/// One packet's share of a reliable message: a reliable bunch from the server, or a reliable call from a client.
struct Fragment {
    std::uint64_t message_id = 0;  ///< Rises with each message in one direction of a connection.
    std::size_t index = 0;
    std::size_t count = 0;
    BitView bits;
};

/// The most that a fragment's header takes.
inline constexpr std::size_t max_fragment_header_bits = 192;

SHEAF_REPLICATION_API void write_fragment(BitWriter& out, const Fragment& fragment);
SHEAF_REPLICATION_API Fragment read_fragment(BitReader& in);

}  // namespace sheaf::detail
