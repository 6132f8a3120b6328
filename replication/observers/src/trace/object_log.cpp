#include "trace/object_log.hpp"

#include "authority/capture/records.hpp"
#include "json/report_values.hpp"
#include "trace/value_description.hpp"
#include "values/object_lookup.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>
#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

namespace sheaf::detail {
namespace {

bool is_gameplay_root(const Object& object) {
    return object.is_a<Actor>() || object.is_a<Subsystem>();
}

/// The outermost outer that does not replicate, up to the actor; else the direct one.
const Object& blocking_outer(const Object& object) {
    const Object* blocker = object.outer();
    for (const Object* outer = blocker; outer != nullptr && !outer->is_replicated(); outer = outer->outer()) {
        if (outer->find_outer<Actor>() == nullptr && !is_gameplay_root(*outer)) break;
        blocker = outer;
    }
    return *blocker;
}

void add_reason_not_replicated(Value::Record& fields, const Object& object) {
    const auto add = [&](std::string_view reason) { fields.push_back({"reason", report::text(reason)}); };
    if (object.engine().net_mode() == NetMode::client) return add("client_spawned");
    if (object.type().info().side == Side::server) return add("server_only");
    if (!object.type().replicates()) return add("class");
    if (object.outer()->is_replicated()) return add("not_in_collection");
    add("outer");
    const Object& blocker = blocking_outer(object);
    fields.push_back({"blocker", {blocker.path()}});
    fields.push_back({"blocker_class", {blocker.type().class_name()}});
}

}  // namespace

std::vector<NetGuid> ObjectLog::update(std::uint64_t tick, bool is_late) {
    tick_ = tick;
    is_late_ = is_late;
    ++round_;
    for (const Package* package : engine_.packages()) visit(*package, false, false);

    for (auto each = entries_.begin(); each != entries_.end();) {
        Entry& entry = each->second;
        if (entry.round == round_) {
            ++each;
            continue;
        }
        describe_end(entry);
        each = entries_.erase(each);
    }
    return std::exchange(gone_, {});
}

void ObjectLog::describe_end(Entry& entry) {
    entry.identity.front().value = report::text("gone");
    trace_.record("object", tick_, entry.identity);
    if (entry.replicates) gone_.push_back(entry.guid);
}

void ObjectLog::visit(const Object& object, bool is_in_gameplay, bool has_moved) {
    const NetView state(object);
    if (state.is_class_default()) return;
    const bool is_client = engine_.net_mode() == NetMode::client;
    if (is_client && object.is_a<Actor>() && !object.has_authority()) return;
    is_in_gameplay = is_in_gameplay || (is_client ? object.is_a<Actor>() : is_gameplay_root(object));
    if (is_in_gameplay) {
        Entry& entry = entries_[state.serial()];
        const ObjectRecord* record = is_client ? nullptr : record_of(object);
        const std::pair<std::uint64_t, std::uint64_t> place(NetView(*object.outer()).serial(),
                                                            record != nullptr ? record->created_at : 0);
        const auto [outer_before, version_before] = std::exchange(entry.place, place);
        const bool has_new_record = version_before != 0 && place.second != 0 && version_before != place.second;
        has_moved = entry.round != 0 && (has_moved || outer_before != place.first || has_new_record);
        if (entry.round == 0 || has_moved || entry.replicates != object.is_replicated() ||
            entry.guid != object.net_guid())
            describe(object, entry, has_moved);
        entry.round = round_;
    }
    for_each_inner(object, [&](const Object& inner) { visit(inner, is_in_gameplay, has_moved); });
}

void ObjectLog::describe(const Object& object, Entry& entry, bool has_moved) {
    // To clients, a placed actor that leaves its level is destroyed, and another is spawned.
    if (entry.guid.is_static() && !object.net_guid().is_static() && entry.replicates) describe_end(entry);
    const std::string previous_path = std::exchange(entry.path, object.path());
    entry.guid = object.net_guid();
    entry.replicates = object.is_replicated();
    entry.identity = {{"state", report::text("exists")},
                      {"guid", report::guid(entry.guid)},
                      {"path", {entry.path}},
                      {"class", {object.type().class_name()}},
                      {"outer", report::guid(object.outer()->net_guid())},
                      {"actor", report::guid(entry.replicates ? channel_head_of(object).net_guid() : NetGuid{})},
                      {"replicates", {entry.replicates}}};
    Value::Record fields = entry.identity;
    fields.push_back({"kind", report::text(report::kind_of(object))});
    fields.push_back({"collection", report::collection_of(object)});
    if (!entry.replicates) add_reason_not_replicated(fields, object);
    if (const auto* copy = static_cast<const ObjectCopy*>(NetView(object).record())) {
        fields.push_back({"properties", {committed_values(*copy, [](std::size_t /*index*/) { return true; })}});
    }
    if (has_moved) fields.push_back({"moved_from", {previous_path}});
    if (is_late_) fields.push_back({"earlier", {true}});
    trace_.record("object", tick_, fields);
}

}  // namespace sheaf::detail
