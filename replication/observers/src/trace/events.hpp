#pragma once

#include <sheaf/core/detail/prediction_events.hpp>
#include <sheaf/observers/tracers.hpp>

namespace sheaf::detail {

// The `event` records of a trace. docs/traces.md lists their members.

/// Its `guid` and `class`, and its `path` if it has no GUID on this side.
Value::Record identity_of(const Object& object);
inline constexpr auto reference_as_guid = [](const AnchorPtr& target) {
    return Value{target.object() != nullptr ? target.object()->net_guid().value : std::uint64_t{0}};
};

void trace_delivery(TraceSink& trace, std::uint64_t tick, std::uint32_t connection, const DeliveryStatus& status);
void trace_refusal(TraceSink& trace, std::uint64_t tick, const RefusedCall& call);
/// A call of the server's. Sheaf's own, such as a rival's input, are left out.
void trace_routed(TraceSink& trace, std::uint64_t tick, const RoutedCall& call);
/// An event that names a call and its target, followed by `more`.
void trace_call(TraceSink& trace, std::uint64_t tick, std::string_view event, const Object& target, const Rpc& rpc,
                const Value::Record& more = {});
void trace_thrown(TraceSink& trace, std::uint64_t tick, const Object& target, const Rpc& rpc);
/// Whether the client is away now. `is_late` marks that as older than the trace.
void trace_presence(TraceSink& trace, std::uint64_t tick, const Connection& player, bool is_late = false);
/// For a client that the server is about to remove. It writes nothing for one that has left by itself.
void trace_dismissal(TraceSink& trace, std::uint64_t tick, const Connection& player,
                     const std::optional<std::string>& fault);
void trace_correction(TraceSink& trace, std::uint64_t tick, const CorrectionEvent& correction);
/// Write an adoption only once the actor has its GUID.
void trace_stand_in(TraceSink& trace, std::uint64_t tick, const StandInEvent& event);
/// The connection's channels start afresh. `first_packet` is the server's first after that; a client passes zero.
void trace_reload(TraceSink& trace, std::uint64_t tick, std::uint32_t connection, std::uint64_t first_packet);
void trace_created(TraceSink& trace, std::uint64_t tick, const Object& object);
/// For the object and all that was replicated into it, inner objects first.
void trace_destroyed(TraceSink& trace, std::uint64_t tick, const Object& object);
void trace_resolved(TraceSink& trace, std::uint64_t tick, NetGuid holder, std::string_view property, NetGuid target);

}  // namespace sheaf::detail
