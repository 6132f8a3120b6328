#pragma once

#include "values/referrer_index.hpp"
#include "wire/bunch_codec.hpp"
#include "wire/content.hpp"
#include "wire/export_codec.hpp"

#include <sheaf/net/detail/packet_stream.hpp>
#include <sheaf/replication/detail/trace_record.hpp>

namespace sheaf::detail {

// Both sides describe a bunch from the same structures that the codecs write and read.

void trace_header(TracedBunch& traced, const BunchHeader& header);
void trace_export(TracedBunch& traced, const Export& entry);
/// A number that is still in its short form appears as null, unless `lanes_are_known`.
void trace_content(TracedBunch& traced, const Content& content, bool lanes_are_known);
/// `type` is null if the reader does not know the target.
void trace_call(TracedBunch& traced, const Call& call, const Class* type, std::size_t bits);

/// The chosen properties of a snapshot. A container is only its size.
Value::Record committed_values(const ObjectCopy& copy, FunctionRef<bool(std::size_t)> is_chosen);

void trace_fate(TraceSink& sink, std::uint64_t tick, std::uint32_t connection, const DeliveryStatus& fate);
void trace_refusal(TraceSink& sink, std::uint64_t tick, std::uint32_t connection, const Object* target,
                   std::string_view rpc, std::string_view reason);

}  // namespace sheaf::detail
