#pragma once

#include "proxy/read/decoded_bunch.hpp"

#include <sheaf/observers/trace_record.hpp>
#include <sheaf/replication/detail/observer.hpp>

#include <vector>

namespace sheaf::detail {

// Both sides describe a bunch from what the `PacketReader` made of its bits, so their traces agree.

/// What a bunch's body, or a client's call, says. It does not depend on the packet that carries it.
struct BodyDescription {
    TracedBunch record;
    std::vector<TracedSpan> spans{};  ///< In order, and without offsets. Empty if the body is not known.
};

/// Short numbers are completed from the channel's values, unless the bunch `is_superseded`.
BodyDescription describe_body(const DecodedBunch& body, BunchForm form, const ChannelContext& channel,
                              bool is_superseded = false);
/// `joined` is the whole body, if that was split or held for a joint, and this record is to list it.
TracedBunch describe_bunch(const BunchFrame& frame, BodyDescription body, BitView joined = {});

/// Only a reliable call has an `id`.
BodyDescription describe_call(const CallView& call, std::optional<std::uint64_t> id);
/// `call` is null unless the piece completes one.
TracedBunch describe_piece(const PieceView& piece, const BodyDescription* call);

}  // namespace sheaf::detail
