#include "replay/actor_writer.hpp"

#include "replay/replay_format.hpp"
#include "replay/stored_value.hpp"

#include <sheaf/replication/detail/world_guids.hpp>

#include <algorithm>

namespace sheaf::detail::replay {
namespace {

Origin origin_of(const ActorRecord& actor) {
    if (actor.guid.is_static()) return Origin::placed;
    return actor.is_actor ? Origin::spawned : Origin::subsystem;
}

Ending ending_of(const ActorRecord& actor) {
    if (!actor.is_destroyed()) return Ending::lives;
    return actor.end == CloseReason::travel ? Ending::travel : Ending::destroyed;
}

/// Whether it is a record that a move has left behind, or was inside one.
bool is_left_behind(const ObjectRecord& record) {
    return record.has_moved || (record.outer != nullptr && is_left_behind(*record.outer));
}

/// By rising id: all the elements, or those that `version` set or removed.
std::vector<std::uint64_t> ids_to_store(const ContainerCopy& copy, Version version, bool all) {
    std::vector<std::uint64_t> ids;
    if (all) {
        for (const auto& [id, element] : copy.elements) ids.push_back(id);
        return ids;
    }
    for (auto edit = copy.edits.rbegin(); edit != copy.edits.rend() && edit->version == version; ++edit)
        ids.push_back(edit->id);
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    return ids;
}

}  // namespace

void ActorWriter::write_changes(ByteWriter& frame, const ActorRecord& actor) {
    const bool is_new = known_.insert(actor.guid.value).second;
    // Only a change of level asks for a new open before the commit has ended.
    if (!is_new && actor.needs_open_before == actor.version) {
        frame.byte(Tag::moved);
        frame.guid(actor.guid);
        frame.guid(actor.outer_guid);
    }
    if (build(actor, is_new)) flush(frame);
    if (!actor.is_destroyed() && !actor.has_removals) return;
    for (const auto& subobject : actor.subobjects()) {
        if (subobject->object == nullptr && !subobject->has_moved) known_.erase(subobject->guid.value);
    }
    if (actor.is_destroyed()) known_.erase(actor.guid.value);
}

void ActorWriter::write_state(ByteWriter& frame, const ActorRecord& actor) {
    if (!actor.is_destroyed()) {
        build(actor, true);
    } else if (actor.is_missing_from_level()) {
        definitions_.need_name(actor.guid);
        record_.clear();
        record_.byte(Tag::missing);
        record_.guid(actor.guid);
    } else {
        return;
    }
    flush(frame);
}

void ActorWriter::note_unloading(const ActorRecord& actor, const Package& package) {
    const auto note = [&](const ClassLayout* layout) {
        if (!unloaded_.contains(layout) && layout->type.outer() == &package) unloaded_.insert(layout);
    };
    note(actor.layout);
    for (const auto& subobject : actor.subobjects()) note(subobject->layout);
}

bool ActorWriter::build(const ActorRecord& actor, bool whole) {
    record_.clear();
    record_.byte(Tag::actor);
    record_.byte(whole ? origin_of(actor) : Origin::known);
    record_.guid(actor.guid);
    if (whole) {
        definitions_.need_name(actor.outer_guid);
        definitions_.need_name(actor.guid);
        record_.guid(actor.outer_guid);
    }
    add_object(actor, whole);

    bool has_changes = whole || actor.last_change == actor.version || actor.has_removals || actor.is_destroyed();
    std::span<const PendingRemoval> pending_removals = actor.pending_removals();
    for (const auto& subobject : actor.subobjects()) {
        // Removals stand among the creations, in the order in which they happened.
        for (; !pending_removals.empty() && pending_removals.front().ended_before <= subobject->number;
             pending_removals = pending_removals.subspan(1))
            add_removal(*pending_removals.front().record);
        if (is_left_behind(*subobject)) continue;
        // An object that has moved here is known, and has a new record.
        const bool is_new = known_.insert(subobject->guid.value).second || subobject->created_at == actor.version;
        if (add_subobject(*subobject, whole || is_new)) has_changes = true;
    }
    for (const PendingRemoval& each : pending_removals) add_removal(*each.record);
    if (whole) add_removed_defaults(actor);
    record_.byte(Inner::end);
    record_.byte(ending_of(actor));
    return has_changes;
}

bool ActorWriter::add_subobject(const ObjectRecord& record, bool whole) {
    if (!whole && record.last_change != record.actor->version) return false;
    const Inner kind = record.name ? Inner::bound : Inner::created;
    record_.byte(whole ? kind : Inner::changed);
    record_.guid(record.guid);
    if (whole) record_.guid(record.outer->guid);
    if (whole && record.name) record_.text(record.name->name);
    add_object(record, whole);
    return true;
}

void ActorWriter::add_removal(const ObjectRecord& record) {
    if (!record.needs_tombstone()) return;
    // If it has come back to this actor, its newest record says where it is.
    const ObjectRecord& newest = *record.actor->find(record.guid);
    if (&newest != &record && (!is_left_behind(newest) || newest.needs_tombstone())) return;
    record_.byte(record.has_moved ? Inner::moved_away : Inner::removed);
    record_.guid(record.guid);
}

void ActorWriter::add_removed_defaults(const ActorRecord& actor) {
    for (const Tombstone& tombstone : actor.tombstones()) {
        if (!tombstone.name) continue;
        record_.byte(Inner::removed_by_name);
        record_.guid(tombstone.guid);
        record_.guid(tombstone.name->outer);
        record_.text(tombstone.name->name);
    }
}

void ActorWriter::add_object(const ObjectRecord& record, bool whole) {
    const bool has_class = !unloaded_.contains(record.layout);
    record_.natural(has_class ? definitions_.number_of(record.layout->type) : no_class);
    // Defaults are stored too, since a later version of the game may have others.
    for (std::size_t index = 0; has_class && index < record.layout->properties.size(); ++index) {
        if (!whole && record.changed_at(index) != record.actor->version) continue;
        store_property(record, index, whole);
        record_.natural(index + 1);
        record_.text(value_.view());
    }
    record_.natural(0);
}

void ActorWriter::store_property(const ObjectRecord& record, std::size_t index, bool whole) {
    const ClassLayout& layout = *record.layout;
    const Property& property = layout.properties[index];
    value_.clear();
    if (property.is_container()) {
        store_container(property, record.values.container(layout[index]), record.actor->version, whole);
    } else if (property.kind == PropertyKind::blob) {
        store_blob(value_, property, record.values.blob(layout[index]));
    } else {
        property.type->with_temporary([&](void* value) {
            property.quantiser->restore(record.values.lanes(layout[index]).data(), value);
            store(value_, *property.type, value);
        });
    }
}

void ActorWriter::store_container(const Property& property, const ContainerCopy& copy, Version version, bool whole) {
    const bool replaces = whole || copy.forgotten_through == version;
    value_.byte(replaces);
    for (const std::uint64_t id : ids_to_store(copy, version, replaces)) {
        const auto element = copy.elements.find(id);
        value_.natural(id);
        value_.byte(element != copy.elements.end());
        if (element == copy.elements.end()) continue;
        element_.clear();
        store_blob(element_, property, element->second.value);
        value_.integer(element->second.order);
        value_.text(element_.view());
    }
}

void ActorWriter::store_blob(ByteWriter& out, const Property& property, const Blob& blob) {
    const ValueType& type = *property.type;
    type.with_temporary([&](void* value) {
        decode_known_blob(
            blob, [](NetGuid guid) { return AnchorPtr::make(nullptr, guid); },
            [&](ValueReader& in) { type.read(in, value); }, property.inner_formats, engine_);
        store(out, type, value);
    });
}

void ActorWriter::store(ByteWriter& out, const ValueType& type, const void* value) {
    store_value(out, type, value, [&](const AnchorPtr& target) {
        definitions_.need_name(guid_of(target));
        return guid_of(target);
    });
}

void ActorWriter::flush(ByteWriter& frame) {
    definitions_.flush(frame);
    frame.append(record_.view());
}

}  // namespace sheaf::detail::replay
