#include "trace/events.hpp"

#include "json/report_values.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/object/class.hpp>

namespace sheaf::detail {
namespace {

void trace_object_event(TraceWriter& trace, std::uint64_t tick, std::string_view event, const Object& object) {
    trace.event(tick, event,
                {{"guid", report::guid(object.net_guid())},
                 {"class", {object.type().class_name()}},
                 {"outer", report::guid(object.outer()->net_guid())},
                 {"collection", report::collection_of(object)}});
}

void trace_destroyed_tree(TraceWriter& trace, std::uint64_t tick, const Object& object, bool is_outermost) {
    if (!object.is_replicated()) return;
    for_each_inner_reversed(object, [&](const Object& inner) { trace_destroyed_tree(trace, tick, inner, false); });
    // A default subobject had no event for its creation either.
    if (is_outermost || !NetView(object).has_stable_name())
        trace_object_event(trace, tick, "destroyed_from_replication", object);
}

}  // namespace

void trace_delivery(TraceWriter& trace, std::uint64_t tick, std::uint32_t connection, const DeliveryStatus& status) {
    trace.event(tick, status.acked ? "packet_acked" : "packet_lost",
                {{"conn", report::natural(connection)}, {"packet", report::natural(status.number)}});
}

void trace_refusal(TraceWriter& trace, std::uint64_t tick, const RefusedCall& call) {
    trace.event(tick, "rpc_refused",
                {{"conn", report::natural(call.connection_id)},
                 {"guid", report::guid(call.target != nullptr ? call.target->net_guid() : NetGuid{})},
                 {"class", {call.target != nullptr ? call.target->type().class_name() : std::string()}},
                 {"rpc", report::text(call.rpc)},
                 {"reason", report::text(call.reason)}});
}

void trace_reload(TraceWriter& trace, std::uint64_t tick, std::uint32_t connection, std::uint64_t first_packet) {
    Value::Record fields{{"conn", report::natural(connection)}};
    if (first_packet != 0) fields.push_back({"packet", report::natural(first_packet)});
    trace.event(tick, "reloaded", fields);
}

void trace_created(TraceWriter& trace, std::uint64_t tick, const Object& object) {
    trace_object_event(trace, tick, "created_from_replication", object);
}

void trace_destroyed(TraceWriter& trace, std::uint64_t tick, const Object& object) {
    trace_destroyed_tree(trace, tick, object, true);
}

void trace_resolved(TraceWriter& trace, std::uint64_t tick, NetGuid holder, std::string_view property, NetGuid target) {
    trace.event(
        tick, "reference_resolved",
        {{"guid", report::guid(holder)}, {"property", report::text(property)}, {"target", report::guid(target)}});
}

void trace_connection(TraceWriter& trace, std::uint64_t tick, std::uint32_t connection, std::string_view name,
                      std::string_view state, bool is_late) {
    Value::Record fields{
        {"conn", report::natural(connection)}, {"name", report::text(name)}, {"state", report::text(state)}};
    if (is_late) fields.push_back({"earlier", {true}});
    trace.record("connection", tick, fields);
}

}  // namespace sheaf::detail
