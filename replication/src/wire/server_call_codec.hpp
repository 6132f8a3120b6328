#pragma once

#include "wire/fragment_codec.hpp"
#include "wire/guid_codec.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/net/detail/bit_view.hpp>
#include <sheaf/replication/export.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// How a client names an object: by GUID, or by a path from an outer that has one.
struct ObjectName {
    NetGuid base;
    std::vector<std::string> path;  ///< Outermost first.
};

/// A call from a client.
struct ServerCall {
    ObjectName target;
    std::size_t rpc = 0;
    std::vector<ObjectName> references;
    BitView arguments;
    bool is_request = false;  ///< It must be answered even if its target is unknown. Its id is that of its fragments.
};

SHEAF_REPLICATION_API void write_server_call(BitWriter& out, const ServerCall& call);
/// The arguments are the rest of the input.
SHEAF_REPLICATION_API ServerCall read_server_call(BitReader& in);

/// What a client's packets hold: a whole unreliable call, or a fragment of a reliable one.
struct CallPiece {
    bool is_reliable = false;
    Fragment fragment;  ///< Of an unreliable call, only the bits are sent.
};

/// The most that a piece adds to its bits, with the end of the list, in the first 2^48 calls.
inline constexpr std::size_t max_piece_header_bits = 160;

SHEAF_REPLICATION_API void write_call_piece(BitWriter& out, const CallPiece& piece);
inline void write_end_of_pieces(BitWriter& out) {
    out.write_bool(false);
}
/// Nothing at the end of the list, or if the reader failed.
SHEAF_REPLICATION_API std::optional<CallPiece> read_call_piece(BitReader& in);

}  // namespace sheaf::detail
