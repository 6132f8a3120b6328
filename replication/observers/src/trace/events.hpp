#pragma once

#include <sheaf/observers/tracers.hpp>

namespace sheaf::detail {

// The `event` records of a trace. docs/traces.md lists their members.

void trace_delivery(TraceWriter& trace, std::uint64_t tick, std::uint32_t connection, const DeliveryStatus& status);
void trace_refusal(TraceWriter& trace, std::uint64_t tick, const RefusedCall& call);
/// The connection's channels start afresh. `first_packet` is the server's first after that; a client passes zero.
void trace_reload(TraceWriter& trace, std::uint64_t tick, std::uint32_t connection, std::uint64_t first_packet);
void trace_created(TraceWriter& trace, std::uint64_t tick, const Object& object);
/// For the object and all that was replicated into it, inner objects first.
void trace_destroyed(TraceWriter& trace, std::uint64_t tick, const Object& object);
void trace_resolved(TraceWriter& trace, std::uint64_t tick, NetGuid holder, std::string_view property, NetGuid target);

}  // namespace sheaf::detail
