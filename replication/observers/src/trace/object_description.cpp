#include "trace/object_description.hpp"

#include "authority/capture/records.hpp"
#include "json/report_values.hpp"
#include "values/object_lookup.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/core/world/engine.hpp>

#include <utility>

namespace sheaf::detail {
namespace {

/// The outermost outer that does not replicate, up to the actor; else the direct one.
const Object& blocking_outer(const Object& object) {
    const Object* blocker = object.outer();
    for (const Object* outer = blocker; outer != nullptr && !outer->is_replicated(); outer = outer->outer()) {
        if (outer->find_outer<Actor>() == nullptr && !is_gameplay_root(*outer)) break;
        blocker = outer;
    }
    return *blocker;
}

std::string_view reason_not_replicated(const Object& object) {
    if (object.engine().net_mode() == NetMode::client) return "client_spawned";
    if (object.type().info().side == Side::server) return "server_only";
    if (!object.type().replicates()) return "class";
    return object.outer()->is_replicated() ? "not_in_collection" : "outer";
}

}  // namespace

bool is_gameplay_root(const Object& object) {
    return object.is_a<Actor>() || object.is_a<Subsystem>();
}

ObjectDescription describe_object(const Object& object) {
    ObjectDescription out{.serial = NetView(object).serial(),
                          .guid = object.net_guid(),
                          .outer = object.outer()->net_guid(),
                          .actor = object.is_replicated() ? channel_head_of(object).net_guid() : NetGuid{},
                          .replicates = object.is_replicated(),
                          .path = object.path(),
                          .class_name = object.type().class_name(),
                          .kind = report::kind_of(object),
                          .collection = report::collection_of(object)};
    if (!out.replicates) out.reason = reason_not_replicated(object);
    if (out.reason == "outer") {
        const Object& blocker = blocking_outer(object);
        out.blocker = blocker.path();
        out.blocker_class = blocker.type().class_name();
    }
    if (const ObjectRecord* record = object.engine().net_mode() != NetMode::client ? record_of(object) : nullptr)
        out.place = {record->actor->id, record->outer != nullptr ? std::optional(record->number) : std::nullopt};
    return out;
}

void trace_object(TraceSink& trace, std::uint64_t tick, const ObjectDescription& object, ObjectNews news,
                  std::optional<Value::Record> properties) {
    Value::Record fields{{"state", report::text(news == ObjectNews::gone ? "gone" : "exists")},
                         {"guid", report::guid(object.guid)},
                         {"path", {object.path}},
                         {"class", {object.class_name}},
                         {"outer", report::guid(object.outer)},
                         {"actor", report::guid(object.actor)},
                         {"replicates", {object.replicates}}};
    if (news == ObjectNews::gone) return trace.record("object", tick, fields);

    fields.push_back({"kind", report::text(object.kind)});
    fields.push_back({"collection", object.collection});
    if (!object.reason.empty()) fields.push_back({"reason", report::text(object.reason)});
    if (!object.blocker.empty()) {
        fields.push_back({"blocker", {object.blocker}});
        fields.push_back({"blocker_class", {object.blocker_class}});
    }
    if (properties) fields.push_back({"properties", {std::move(*properties)}});
    if (news == ObjectNews::existed_earlier)
        fields.push_back({"earlier", {true}});
    else if (!object.moved_from.empty())
        fields.push_back({"moved_from", {object.moved_from}});
    trace.record("object", tick, fields);
}

}  // namespace sheaf::detail
