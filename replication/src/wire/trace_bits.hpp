#pragma once

#include "wire/content.hpp"

#include <sheaf/replication/detail/trace_record.hpp>

namespace sheaf::detail {

// A bunch's bits are mapped in two steps. Its content and calls leave their spans in `TracedBunch::content_spans`,
// since only they know the classes. The frame around them is then read back from the bits themselves.

/// The first step. Numbers must still have the form that they have on the wire.
void measure_content(TracedBunch& traced, const Content& content);

/// `bits` is a server's whole bunch, or part, and starts with `channel_bits` bits of channel number.
void trace_bits(TracedBunch& traced, BitView bits, std::size_t channel_bits);
/// `bits` is all the parts of a split bunch.
void trace_body(TracedBunch& traced, BitView bits);
/// `bits` is a piece in a client's packet, and ends with `call_bits` bits of the call.
void trace_piece(TracedBunch& traced, BitView bits, std::size_t call_bits);

}  // namespace sheaf::detail
