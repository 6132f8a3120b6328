#include "trace/events.hpp"

#include "json/report_values.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/core/world/connection.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cassert>
#include <utility>

namespace sheaf::detail {
namespace {

void trace_object_event(TraceSink& trace, std::uint64_t tick, std::string_view event, const Object& object) {
    trace.event(tick, event,
                {{"guid", report::guid(object.net_guid())},
                 {"class", {object.type().class_name()}},
                 {"outer", report::guid(object.outer()->net_guid())},
                 {"collection", report::collection_of(object)}});
}

void trace_destroyed_tree(TraceSink& trace, std::uint64_t tick, const Object& object, bool is_outermost) {
    if (!object.is_replicated()) return;
    for_each_inner_reversed(object, [&](const Object& inner) { trace_destroyed_tree(trace, tick, inner, false); });
    // A default subobject had no event for its creation either.
    if (is_outermost || !NetView(object).has_stable_name())
        trace_object_event(trace, tick, "destroyed_from_replication", object);
}

Value value_of_lanes(const Property& property, const Lane* lanes) {
    Value result;
    property.type->with_temporary([&](void* value) {
        property.quantiser->restore(lanes, value);
        result = to_value([&](ValueWriter& out) { property.type->write(out, value); }, reference_as_guid);
    });
    return result;
}

/// What the wire says of a call whose object the server does not have.
Value::Record identity_of_missing(const ReceivedCall& call) {
    // The client chooses the path, and so its length.
    constexpr std::size_t most_path_bytes = 256;
    Value::Record fields{{"guid", report::guid(call.path.empty() ? call.base : NetGuid{})},
                         {"class", report::text("")}};
    if (!call.path.empty()) {
        fields.push_back({"outer", report::guid(call.base)});
        fields.push_back({"name", {fmt::to_string(fmt::join(call.path, "/")).substr(0, most_path_bytes)}});
    }
    fields.push_back({"index", report::natural(call.rpc)});
    return fields;
}

std::string_view cause_of_removal(StandInEvent::Kind kind) {
    if (kind == StandInEvent::Kind::unconfirmed) return "unconfirmed";
    return kind == StandInEvent::Kind::not_replayed ? "not_replayed" : "switched_off";
}

}  // namespace

Value::Record identity_of(const Object& object) {
    Value::Record fields{{"guid", report::guid(object.net_guid())}, {"class", {object.type().class_name()}}};
    if (!object.net_guid()) fields.push_back({"path", {object.path()}});
    return fields;
}

void trace_delivery(TraceSink& trace, std::uint64_t tick, std::uint32_t connection, const DeliveryStatus& status) {
    trace.event(tick, status.acked ? "packet_acked" : "packet_lost",
                {{"conn", report::natural(connection)}, {"packet", report::natural(status.number)}});
}

void trace_refusal(TraceSink& trace, std::uint64_t tick, const RefusedCall& call) {
    assert(call.target != nullptr || call.received != nullptr);
    Value::Record fields = call.target != nullptr ? identity_of(*call.target) : identity_of_missing(*call.received);
    fields.insert(fields.begin(), {"conn", report::natural(call.connection_id)});
    fields.push_back({"rpc", report::text(call.rpc)});
    fields.push_back({"reason", report::text(call.reason)});
    if (call.received != nullptr) {
        fields.push_back({"packet", report::natural(call.received->packet)});
        if (call.received->id) fields.push_back({"id", report::natural(*call.received->id)});
    }
    trace.event(tick, "rpc_refused", fields);
}

void trace_routed(TraceSink& trace, std::uint64_t tick, const RoutedCall& call) {
    if (call.rpc.name.find(':') != std::string::npos) return;
    Value::Record fields{{"guid", report::guid(call.target)}, {"rpc", {call.rpc.name}}};
    if (call.connection_id != 0) fields.push_back({"conn", report::natural(call.connection_id)});
    if (call.is_full) {
        fields.push_back({"full", {true}});
    } else if (!call.is_for_all) {
        Value::List takers;
        Value::List dropped;
        for (const auto& [connection, cause] : call.recipients) {
            if (cause.empty())
                takers.push_back(report::natural(connection));
            else
                dropped.push_back(
                    {Value::Record{{"conn", report::natural(connection)}, {"cause", report::text(cause)}}});
        }
        if (call.connection_id == 0) fields.push_back({"to", {std::move(takers)}});
        if (!dropped.empty()) fields.push_back({"dropped", {std::move(dropped)}});
    }
    trace.event(tick, "rpc_made", fields);
}

void trace_call(TraceSink& trace, std::uint64_t tick, std::string_view event, const Object& target, const Rpc& rpc,
                const Value::Record& more) {
    Value::Record fields = identity_of(target);
    fields.push_back({"rpc", {rpc.name}});
    fields.insert(fields.end(), more.begin(), more.end());
    trace.event(tick, event, fields);
}

void trace_thrown(TraceSink& trace, std::uint64_t tick, const Object& target, const Rpc& rpc) {
    Value::Record more;
    if (const Connection* caller = rpc.kind == RpcKind::server ? target.caller() : nullptr)
        more.push_back({"conn", report::natural(caller->primary().id())});
    trace_call(trace, tick, "rpc_threw", target, rpc, more);
}

void trace_presence(TraceSink& trace, std::uint64_t tick, const Connection& player, bool is_late) {
    Value::Record fields{{"conn", report::natural(player.id())}};
    if (is_late) fields.push_back({"earlier", {true}});
    trace.event(tick, player.is_away() ? "player_away" : "player_back", fields);
}

void trace_dismissal(TraceSink& trace, std::uint64_t tick, const Connection& player,
                     const std::optional<std::string>& fault) {
    const std::optional<std::string>& reason = fault ? fault : player.kick_reason();
    if (!reason) return;
    trace.event(tick, fault ? "player_dropped" : "player_kicked",
                {{"conn", report::natural(player.id())}, {"reason", {*reason}}});
}

void trace_correction(TraceSink& trace, std::uint64_t tick, const CorrectionEvent& correction) {
    Value::Record fields = identity_of(correction.object);
    fields.push_back({"property", {correction.property.name}});
    fields.push_back({"distance", {correction.distance}});
    fields.push_back({"predicted", value_of_lanes(correction.property, correction.predicted)});
    fields.push_back({"value", value_of_lanes(correction.property, correction.actual)});
    fields.push_back({"input", report::natural(correction.input_number)});
    if (correction.input != nullptr) {
        const auto write = [&](ValueWriter& out) { correction.input_type->write(out, correction.input); };
        fields.push_back({"input_value", to_value(write, reference_as_guid)});
    }
    trace.event(tick, "corrected", fields);
}

void trace_stand_in(TraceSink& trace, std::uint64_t tick, const StandInEvent& event) {
    Value::Record fields{{"guid", report::guid(event.actor.net_guid())},
                         {"class", {event.actor.type().class_name()}},
                         {"stand_in", report::natural(NetView(event.actor).serial())},
                         {"input", report::natural(event.input_number)}};
    if (event.kind == StandInEvent::Kind::spawned) return trace.event(tick, "spawn_predicted", fields);
    if (event.kind == StandInEvent::Kind::adopted) return trace.event(tick, "spawn_adopted", fields);
    fields.push_back({"cause", report::text(cause_of_removal(event.kind))});
    trace.event(tick, "spawn_removed", fields);
}

void trace_reload(TraceSink& trace, std::uint64_t tick, std::uint32_t connection, std::uint64_t first_packet) {
    Value::Record fields{{"conn", report::natural(connection)}};
    if (first_packet != 0) fields.push_back({"packet", report::natural(first_packet)});
    trace.event(tick, "reloaded", fields);
}

void trace_created(TraceSink& trace, std::uint64_t tick, const Object& object) {
    trace_object_event(trace, tick, "created_from_replication", object);
}

void trace_destroyed(TraceSink& trace, std::uint64_t tick, const Object& object) {
    trace_destroyed_tree(trace, tick, object, true);
}

void trace_resolved(TraceSink& trace, std::uint64_t tick, NetGuid holder, std::string_view property, NetGuid target) {
    trace.event(
        tick, "reference_resolved",
        {{"guid", report::guid(holder)}, {"property", report::text(property)}, {"target", report::guid(target)}});
}

void trace_connection(TraceSink& trace, std::uint64_t tick, std::uint32_t connection, std::string_view name,
                      std::string_view state, bool is_late) {
    Value::Record fields{
        {"conn", report::natural(connection)}, {"name", report::text(name)}, {"state", report::text(state)}};
    if (is_late) fields.push_back({"earlier", {true}});
    trace.record("connection", tick, fields);
}

}  // namespace sheaf::detail
